import type { BitWriter } from "@rask/protocol-codec";
import { FRAMING_BITS, GONE, WHOLE, writeId, writeInputNews } from "../format/downlink.ts";
import type { EntityRecord } from "../world/entity-record.ts";
import type { FrameUpdates } from "../format/shared-updates.ts";
import { Frontier, type Stamp } from "./ack-watermark.ts";
import type { InputBuffer } from "./input-buffer.ts";
import { PLAYER_TYPE } from "../definition/schema.ts";
import { SendQueue } from "./send-queue.ts";
import { Watch } from "./entity-acks.ts";
import type { World } from "../world/world.ts";

/** What one packet carried. */
export interface ViewReceipt extends Stamp {
  /** The frame's updates, if it carried any of them without their watches. */
  readonly updates: readonly EntityRecord[] | undefined;
  /** Each watch, with the frame that it built on, or `GONE` for a despawn. */
  readonly watches: [Watch[], number[]] | undefined;
}

/** Under a tight budget, the player's own entities and the room's come first. */
const URGENT_PRIORITY = 8;

/** What one player sees of a world, and what it still lacks of that. */
export class View {
  readonly player: number;
  /** The entities that the player sees, and those whose despawn it has not acknowledged. */
  readonly watches: Map<EntityRecord, Watch> = new Map();
  isNew: boolean = true;
  /** This frame's updates, while the view takes them straight from the world and not by its queue. */
  updates: FrameUpdates | undefined = undefined;
  #nextUpdate: number = 0;
  readonly #world: World;
  readonly #inputs: InputBuffer | undefined;
  readonly #queue: SendQueue = new SendQueue();
  readonly #frontier: Frontier = new Frontier();
  #wasLossy: boolean = false;
  #toldApplied: number = 0;
  #newestReceipt: ViewReceipt | undefined;
  /** Of the entity that was written last in this packet, or -1. */
  #previousId: number = -1;

  constructor(world: World, player: number, inputs?: InputBuffer) {
    this.#world = world;
    this.player = player;
    this.#inputs = inputs;
    world.views.add(this);
  }

  get pending(): boolean {
    if (this.updates || this.#queue.length > 0) return true;
    return (this.#inputs?.applied ?? 0) !== this.#toldApplied;
  }

  close(): void {
    this.#world.views.delete(this);
    for (const record of this.watches.keys()) this.show(record, false);
  }

  /** Offers a frame's updates. Only a peer that lacks nothing older can take them as they are. */
  follow(updates: FrameUpdates | undefined): boolean {
    this.#stopFollowing();
    if (this.#frontier.holds && this.#queue.length === 0 && !this.#wasLossy) this.updates = updates;
    this.#nextUpdate = 0;
    return !!this.updates;
  }

  show(record: EntityRecord, visible: boolean): void {
    // A player's state comes from the player, so it is not sent back.
    if (record.id === this.player && record.shape.index === PLAYER_TYPE) return;
    const watch = this.watches.get(record);
    if (visible === (watch?.phase === "seen")) return;
    if (visible) {
      // A new watch, so that verdicts on packets from the earlier visit cannot touch this one.
      const fresh = new Watch(this, record, this.#world.frame - 1, watch?.told ?? false);
      if (watch) watch.phase = "done";
      this.watches.set(record, fresh);
      record.watches.push(fresh);
      this.enqueue(fresh);
    } else if (watch) {
      const { watches } = record;
      watches[watches.lastIndexOf(watch)] = watches.at(-1)!;
      watches.pop();
      watch.phase = "gone";
      if (watch.told) this.enqueue(watch);
      else this.#forget(watch);
    }
  }

  enqueue(watch: Watch): void {
    this.#queue.add(watch, this.#world.frame);
  }

  /** Whether an event that names these entities would arrive after their spawns. */
  knows(ids: readonly number[], lossy: boolean): boolean {
    return ids.every((id) => {
      const record = this.#world.byId(id);
      const watch = record && this.watches.get(record);
      return watch?.phase !== "seen" || this.#baseOf(watch, lossy) > 0;
    });
  }

  /**
   * Starts a frame's sending. If the budget may not hold all that waits, the queue is ordered by
   * priority times waiting time, so that nothing starves.
   */
  plan(budgetBytes: number): void {
    const { frame } = this.#world;
    const queue = this.#queue;
    const { updates } = this;
    if (updates?.nextFor(this.player, 0) === updates?.records.length) {
      this.updates = undefined;
    } else if (!this.#frontier.holds || queue.maxBits + updates!.bitLength > budgetBytes * 8) {
      this.#stopFollowing();
    }

    if (budgetBytes <= 0) {
      if (queue.length > 2 * this.watches.size) queue.prune();
    } else if (queue.maxBits > budgetBytes * 8) {
      queue.sort(({ record, queuedIn }) => {
        const urgent = record.owner === this.player || record.shape.index < PLAYER_TYPE;
        return (frame - queuedIn + 1) * record.priority * (urgent ? URGENT_PRIORITY : 1);
      });
    }
    // A change to another player's private field must not cost this one a packet.
    while (queue.first && this.#maskFor(queue.first, this.#baseOf(queue.first, false)) === 0) {
      queue.shift();
    }
  }

  /**
   * Writes as many entities as fit below `limitBits`. Where packets can be lost, an entity's
   * unacknowledged fields ride along, so that the peer never holds a mix of two ticks.
   */
  write(writer: BitWriter, limitBits: number, lossy: boolean): ViewReceipt {
    if ((this.#wasLossy = lossy)) this.#stopFollowing();
    const queue = this.#queue;
    const frame = this.#world.frame - 1;
    const { updates } = this;
    let watches: ViewReceipt["watches"];
    this.#previousId = -1;
    writer.varUint(this.#world.tick);

    for (let watch; (watch = queue.first); queue.shift()) {
      const base = this.#baseOf(watch, lossy);
      const mask = this.#maskFor(watch, base);
      if (mask === 0) continue;
      if (!this.#writeEntity(writer, limitBits, watch.record, mask)) break;
      watch.sent = frame;
      watch.base = base;
      watch.told = true;
      watches ??= [[], []];
      watches[0].push(watch);
      watches[1].push(mask === GONE ? GONE : base);
    }
    if (updates && this.#writeUpdates(writer, limitBits, updates) && queue.length === 0) {
      this.updates = undefined;
    }
    writer.bool(false);

    const completes = !this.updates && queue.length === 0;
    const { index, epoch } = this.#frontier.stamp(frame, completes);
    if (this.#inputs) {
      const { applied, surplus } = this.#inputs;
      const ownAreCurrent = this.#ownAreCurrent(watches?.[0] ?? [], lossy);
      writeInputNews(writer, { applied, surplus, ownAreCurrent });
      this.#toldApplied = applied;
    }
    return (this.#newestReceipt = {
      frame,
      index,
      epoch,
      completes,
      updates: updates?.records,
      watches,
    });
  }

  settle(receipt: ViewReceipt, arrived: boolean): void {
    const { frame, updates } = receipt;
    if (!arrived && receipt === this.#newestReceipt && this.#inputs?.applied) {
      this.#toldApplied = -1;
    }
    receipt.watches?.[0].forEach((watch, at) => {
      this.#settleWatch(watch, frame, receipt.watches![1][at]!, arrived);
    });
    if (this.#frontier.settle(receipt, arrived) || !updates) return;
    this.#frontier.fallBack();
    this.#enqueueAll(updates);
  }

  #settleWatch(watch: Watch, frame: number, base: number, arrived: boolean): void {
    if (watch.phase === "seen") {
      const acked = this.#baseOf(watch, true);
      if (arrived && base <= acked) {
        watch.acked = Math.max(acked, frame);
      } else if (acked < frame && (watch.sent === frame || watch.base > acked)) {
        // No later packet makes up for this one, or for the lost one that it built on.
        watch.sent = acked;
        this.#frontier.fallBack();
        this.enqueue(watch);
      }
    } else if (watch.phase === "gone" && base === GONE) {
      if (arrived) this.#forget(watch);
      else this.enqueue(watch);
    }
  }

  /** False if it does not fit. The first entity of a packet always does. */
  #writeEntity(writer: BitWriter, limitBits: number, record: EntityRecord, mask: number): boolean {
    const world = this.#world;
    const previousId = this.#previousId;
    world.encode(record, mask);
    if (previousId >= 0 && writer.bitLength + record.encodedBits + FRAMING_BITS > limitBits) {
      return false;
    }
    writeId(writer, record.id, Math.max(0, previousId));
    writer.append(world.encoded, record.encodedStart, record.encodedBits);
    this.#previousId = record.id;
    return true;
  }

  /** Returns whether the last of them is written. */
  #writeUpdates(writer: BitWriter, limitBits: number, updates: FrameUpdates): boolean {
    const { records } = updates;
    for (;;) {
      const from = updates.nextFor(this.player, this.#nextUpdate);
      if (from === records.length) return true;
      let end = updates.runEnd(this.player, from, limitBits - writer.bitLength - FRAMING_BITS);
      if (end === from && this.#previousId >= 0) return false;
      end = this.#nextUpdate = Math.max(end, from + 1);
      writeId(writer, records[from]!.id, Math.max(0, this.#previousId));
      updates.copy(writer, from, end);
      this.#previousId = records[end - 1]!.id;
    }
  }

  /** The frame of an entity that the peer has acknowledged, or else that it was last sent. */
  #baseOf(watch: Watch, acked: boolean): number {
    const all = acked ? this.#frontier.acked : this.#frontier.sent;
    return Math.max(acked ? watch.acked : watch.sent, all >= watch.since ? all : 0);
  }

  /** What a peer that has frame `base` of an entity lacks of it. */
  #maskFor({ record, phase }: Watch, base: number): number {
    if (phase !== "seen") return phase === "gone" ? GONE : 0;
    const { owner, shape } = record;
    const allowed = owner === this.player ? (1 << shape.flagCount) - 1 : shape.publicMask;
    return base < record.wholeSince ? allowed | WHOLE : record.changedSince(base) & allowed;
  }

  #ownAreCurrent(written: readonly Watch[], lossy: boolean): boolean {
    for (const record of this.#world.ownedBy(this.player)) {
      const watch = this.watches.get(record);
      if (!watch || this.#baseOf(watch, lossy) >= record.lastChangedIn) continue;
      if (!written.includes(watch)) return false;
    }
    return true;
  }

  #stopFollowing(): void {
    if (this.updates) this.#enqueueAll(this.updates.records);
    this.updates = undefined;
  }

  #enqueueAll(records: readonly EntityRecord[]): void {
    for (const record of records) {
      const watch = this.watches.get(record);
      if (watch?.phase === "seen") this.enqueue(watch);
    }
  }

  #forget(watch: Watch): void {
    watch.phase = "done";
    this.watches.delete(watch.record);
  }
}
