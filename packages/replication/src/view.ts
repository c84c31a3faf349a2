import type { BitWriter } from "@rask/protocol-codec";
import { FRAMING_BITS, GONE, WHOLE, writeId, writeInputNews } from "./downlink.ts";
import type { EntityRecord } from "./entity-record.ts";
import type { InputBuffer } from "./input-buffer.ts";
import { PLAYER_TYPE } from "./schema.ts";
import { Watch } from "./watch.ts";
import type { World } from "./world.ts";

/** What one packet carried. */
export interface ViewReceipt {
  readonly frame: number;
  readonly watches: Watch[];
  /** For each watch, the frame that it built on, or `GONE` for a despawn. */
  readonly bases: number[];
}

/** Under a tight budget, the player's own entities and the room's come first. */
const URGENT_PRIORITY = 8;
/** About what an entity's id, type and mask take. */
const ENTITY_HEADER_BITS = 32;

/** What one player sees of a world, and what it still lacks of that. */
export class View {
  readonly player: number;
  /** The entities that the player sees, and those whose despawn it has not acknowledged. */
  readonly watches: Map<EntityRecord, Watch> = new Map();
  isNew: boolean = true;
  readonly #world: World;
  readonly #inputs: InputBuffer | undefined;
  #queue: Watch[] = [];
  /** The part of the queue before this index is already sent. */
  #head: number = 0;
  /** The most that the queue can take to send. */
  #queuedBits: number = 0;
  #toldApplied: number = 0;
  #newestReceipt: ViewReceipt | undefined;

  constructor(world: World, player: number, inputs?: InputBuffer) {
    this.#world = world;
    this.player = player;
    this.#inputs = inputs;
    world.views.add(this);
  }

  get pending(): boolean {
    return this.#head < this.#queue.length || (this.#inputs?.applied ?? 0) !== this.#toldApplied;
  }

  close(): void {
    this.#world.views.delete(this);
    for (const record of this.watches.keys()) this.show(record, false);
  }

  show(record: EntityRecord, visible: boolean): void {
    // A player's state comes from the player, so it is not sent back.
    if (record.shape.index === PLAYER_TYPE && record.id === this.player) return;
    const watch = this.watches.get(record);
    if (visible === (watch?.phase === "seen")) return;
    if (visible) {
      // A new watch, so that verdicts on packets from the earlier visit cannot touch this one.
      const fresh = new Watch(this, record, watch?.told ?? false);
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
    if (watch.queuedIn !== 0) return;
    watch.queuedIn = this.#world.frame;
    this.#queuedBits += watch.record.shape.maxBits + ENTITY_HEADER_BITS;
    this.#queue.push(watch);
  }

  /** Whether an event that names these entities would arrive after their spawns. */
  knows(ids: readonly number[], lossy: boolean): boolean {
    return ids.every((id) => {
      const record = this.#world.byId(id);
      const watch = record && this.watches.get(record);
      return watch?.phase !== "seen" || (lossy ? watch.acked : watch.sent) > 0;
    });
  }

  /**
   * Starts a frame's sending. If the budget may not hold all that waits, the queue is ordered by
   * priority times waiting time, so that nothing starves.
   */
  plan(budgetBytes: number): void {
    if (this.#head > 0) this.#queue = this.#queue.slice(this.#head);
    this.#head = 0;
    const isIdle = (watch: Watch): boolean => this.#maskFor(watch, watch.sent) === 0;
    const overBudget = this.#queuedBits > budgetBytes * 8;
    // A change to another player's private field must not cost this one a packet.
    if (overBudget || (this.#queue.length > 0 && isIdle(this.#queue[0]!))) {
      for (const watch of this.#queue) if (isIdle(watch)) this.#dequeue(watch);
      this.#queue = this.#queue.filter((watch) => watch.queuedIn !== 0);
    }
    if (!overBudget || budgetBytes <= 0) return;
    const { frame } = this.#world;
    const score = ({ record, queuedIn }: Watch): number => {
      const urgent = record.owner === this.player || record.shape.index < PLAYER_TYPE;
      return (frame - queuedIn + 1) * record.priority * (urgent ? URGENT_PRIORITY : 1);
    };
    this.#queue.sort((a, b) => score(b) - score(a) || a.record.id - b.record.id);
  }

  /**
   * Writes as many entities as fit below `limitBits`. Where packets can be lost, an entity's
   * unacknowledged fields ride along, so that the peer never holds a mix of two ticks.
   */
  write(writer: BitWriter, limitBits: number, lossy: boolean): ViewReceipt {
    const world = this.#world;
    const queue = this.#queue;
    const frame = world.frame - 1;
    const receipt: ViewReceipt = { frame, watches: [], bases: [] };
    let previousId = 0;
    writer.varUint(world.tick);

    for (; this.#head < queue.length; this.#head++) {
      const watch = queue[this.#head]!;
      const { record } = watch;
      const base = lossy ? watch.acked : watch.sent;
      const mask = this.#maskFor(watch, base);
      if (mask !== 0) {
        world.encode(record, mask);
        const fits = writer.bitLength + record.encodedBits + FRAMING_BITS <= limitBits;
        if (!fits && receipt.watches.length > 0) break;
        writeId(writer, record.id, previousId);
        writer.append(world.encoded, record.encodedStart, record.encodedBits);
        previousId = record.id;
        watch.sent = frame;
        watch.base = base;
        watch.told = true;
        receipt.watches.push(watch);
        receipt.bases.push(mask === GONE ? GONE : base);
      }
      this.#dequeue(watch);
    }
    writer.bool(false);

    if (this.#inputs) {
      const { applied, surplus } = this.#inputs;
      const ownAreCurrent = this.#ownAreCurrent(receipt, lossy);
      writeInputNews(writer, { applied, surplus, ownAreCurrent });
      this.#toldApplied = applied;
    }
    return (this.#newestReceipt = receipt);
  }

  settle(receipt: ViewReceipt, arrived: boolean): void {
    const { frame, watches, bases } = receipt;
    if (!arrived && receipt === this.#newestReceipt && this.#inputs?.applied) {
      this.#toldApplied = -1;
    }
    for (let at = 0; at < watches.length; at++) {
      const watch = watches[at]!;
      const base = bases[at]!;
      if (watch.phase === "seen") {
        if (arrived && base <= watch.acked) {
          watch.acked = Math.max(watch.acked, frame);
        } else if (watch.acked < frame && (watch.sent === frame || watch.base > watch.acked)) {
          // No later packet makes up for this one, or for the lost one that it built on.
          watch.sent = watch.acked;
          this.enqueue(watch);
        }
      } else if (watch.phase === "gone" && base === GONE) {
        if (arrived) this.#forget(watch);
        else this.enqueue(watch);
      }
    }
  }

  /** What a peer that has frame `base` of an entity lacks of it. */
  #maskFor({ record, phase }: Watch, base: number): number {
    if (phase !== "seen") return phase === "gone" ? GONE : 0;
    const { shape, changedIn } = record;
    const allowed = record.owner === this.player ? (1 << shape.flagCount) - 1 : shape.publicMask;
    if (base < record.wholeSince) return allowed | WHOLE;
    let mask = 0;
    for (let flag = 0; flag < changedIn.length; flag++) {
      if (changedIn[flag]! > base) mask |= 1 << flag;
    }
    return mask & allowed;
  }

  #ownAreCurrent(receipt: ViewReceipt, lossy: boolean): boolean {
    for (const record of this.#world.ownedBy(this.player)) {
      const watch = this.watches.get(record);
      if (!watch || (lossy ? watch.acked : watch.sent) >= record.lastChangedIn) continue;
      if (!receipt.watches.includes(watch)) return false;
    }
    return true;
  }

  #dequeue(watch: Watch): void {
    watch.queuedIn = 0;
    this.#queuedBits -= watch.record.shape.maxBits + ENTITY_HEADER_BITS;
  }

  #forget(watch: Watch): void {
    watch.phase = "done";
    this.watches.delete(watch.record);
  }
}
