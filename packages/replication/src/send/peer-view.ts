import type { BitWriter } from "@rask/protocol-codec";
import { PLAYER_TYPE } from "../definition/schema.ts";
import { GONE, type InputNews, WHOLE } from "../format/downlink.ts";
import type { SharedUpdates } from "../format/shared-updates.ts";
import type { StateEncoder } from "../format/state-format.ts";
import type { Frame, ReadonlyEntity, ReadonlyWorld } from "../world/frame.ts";
import { AckWatermark, type Stamp } from "./ack-watermark.ts";
import { EntityAcks, type Viewer } from "./entity-acks.ts";
import type { InputBuffer } from "./input-buffer.ts";
import { SendQueue } from "./send-queue.ts";
import type { Sightings } from "./sightings.ts";

/** What the views of one world have in common. */
export interface ViewSource {
  readonly world: ReadonlyWorld;
  readonly frame: Frame;
  readonly sightings: Sightings;
}

/** What one packet carried. */
export interface ViewReceipt extends Stamp {
  /** The frame's shared updates, if it carried any of them. */
  readonly shared: readonly ReadonlyEntity[] | undefined;
  /** What it took from the queue, each with the frame that it built on, or `GONE` for a despawn. */
  readonly queued: [EntityAcks[], number[]] | undefined;
}

/** Under a tight budget, the player's own entities and the room's come first. */
const URGENT_PRIORITY = 8;
/** The unacknowledged despawns that a view may keep, beyond two for each entity of the world. */
const SPARE_DESPAWNS = 1024;

/** What one player sees of a world, and what it still lacks of that. It knows no bits. */
export class PeerView implements Viewer {
  readonly player: number;
  readonly #source: ViewSource;
  readonly #inputs: InputBuffer | undefined;
  readonly #acks: Map<ReadonlyEntity, EntityAcks> = new Map();
  readonly #queue: SendQueue = new SendQueue();
  readonly #watermark: AckWatermark = new AckWatermark();
  /** This frame's shared updates, while the view takes them as they are and not by its queue. */
  #shared: SharedUpdates | undefined = undefined;
  #nextShared: number = 0;
  #wasLossy: boolean = false;
  #unackedDespawns: number = 0;
  #toldApplied: number = 0;
  #newestReceipt: ViewReceipt | undefined;

  constructor(source: ViewSource, player: number, inputs?: InputBuffer) {
    this.#source = source;
    this.player = player;
    this.#inputs = inputs;
  }

  get pending(): boolean {
    if (this.#shared || this.#next()) return true;
    return (this.#inputs?.applied ?? 0) !== this.#toldApplied;
  }

  get takesShared(): boolean {
    return !!this.#shared;
  }

  shown(): Iterable<ReadonlyEntity> {
    return this.#acks.keys();
  }

  sees(entity: ReadonlyEntity): boolean {
    return this.#acks.get(entity)?.phase === "seen";
  }

  /** Only a peer that lacks nothing older can take a frame's updates as they are. */
  offerShared(updates: SharedUpdates | undefined): boolean {
    this.#queueShared();
    if (this.#watermark.holds && this.#queue.length === 0 && !this.#wasLossy)
      this.#shared = updates;
    this.#nextShared = 0;
    return this.takesShared;
  }

  show(entity: ReadonlyEntity, visible: boolean): void {
    // A player's state comes from the player, so it is not sent back.
    if (entity.id === this.player && entity.shape.index === PLAYER_TYPE) return;
    const acks = this.#acks.get(entity);
    if (visible === (acks?.phase === "seen")) return;
    const { frame, sightings } = this.#source;
    if (visible) {
      // A new record, so that verdicts on packets from the earlier visit cannot touch this one.
      const fresh = new EntityAcks(this, entity, frame.number, acks?.told ?? false);
      if (acks) this.#forget(acks);
      this.#acks.set(entity, fresh);
      sightings.add(fresh);
      this.enqueue(fresh);
    } else if (acks) {
      sightings.remove(acks);
      acks.phase = "gone";
      this.#unackedDespawns++;
      if (acks.told) this.enqueue(acks);
      else this.#forget(acks);
    }
  }

  enqueue(acks: EntityAcks): void {
    this.#queue.add(acks, this.#source.frame.number);
  }

  /** Whether an event that names these entities would arrive after their spawns. */
  knows(ids: readonly number[], lossy: boolean): boolean {
    return ids.every((id) => {
      const entity = this.#source.world.byId(id);
      const acks = entity && this.#acks.get(entity);
      return acks?.phase !== "seen" || this.#baseOf(acks, lossy) > 0;
    });
  }

  /**
   * Starts a frame's sending. If the budget may not hold all that waits, the queue is ordered by
   * priority times waiting time, so that nothing starves.
   */
  plan(encoder: StateEncoder, budgetBytes: number): void {
    if (budgetBytes <= 0) return this.sweep();
    const queue = this.#queue;
    const shared = this.#ownShared();
    const sharedBits = shared ? encoder.bitsOf(shared) : 0;
    if (!this.#watermark.holds || queue.maxBits + sharedBits > budgetBytes * 8) this.#queueShared();
    if (queue.maxBits > budgetBytes * 8 || this.#holdsSpawns()) this.#sortQueue();
    this.#skipUnchanged();
  }

  /** For a frame in which nothing can be sent: lets go of the entities that came and went. */
  sweep(): void {
    if (this.#ownShared()) this.#queueShared();
    if (this.#queue.length > 2 * this.#acks.size) this.#queue.prune();
    this.#skipUnchanged();
  }

  /**
   * Writes as many entities as fit below `limitBits`. Where packets can be lost, an entity's
   * unacknowledged fields ride along, so that the peer never holds a mix of two ticks.
   */
  write(encoder: StateEncoder, writer: BitWriter, limitBits: number, lossy: boolean): ViewReceipt {
    if ((this.#wasLossy = lossy)) this.#queueShared();
    const { number: frame, tick } = this.#source.frame;
    const shared = this.#shared;
    encoder.begin(writer, limitBits, tick);
    const queued = this.#writeQueue(encoder, lossy);
    const isQueueEmpty = this.#queue.length === 0;
    if (shared) {
      this.#nextShared = encoder.addShared(shared, this.player, this.#nextShared);
      if (isQueueEmpty && this.#nextShared === shared.entities.length) this.#shared = undefined;
    }
    const completes = isQueueEmpty && !this.#shared;
    const { index, epoch } = this.#watermark.stamp(frame, completes);
    encoder.end(this.#inputs && this.#tellInputs(this.#inputs, queued?.[0] ?? [], lossy));
    const receipt = { frame, index, epoch, completes, shared: shared?.entities, queued };
    return (this.#newestReceipt = receipt);
  }

  settle(receipt: ViewReceipt, arrived: boolean): void {
    const { frame, shared, queued } = receipt;
    if (!arrived && receipt === this.#newestReceipt && this.#inputs?.applied) {
      this.#toldApplied = -1;
    }
    for (let at = 0; queued && at < queued[0].length; at++) {
      this.#settleEntity(queued[0][at]!, frame, queued[1][at]!, arrived);
    }
    if (this.#watermark.settle(receipt, arrived) || !shared) return;
    this.#watermark.fallBack();
    this.#enqueueAll(shared);
  }

  /** A peer that never acknowledges a despawn would make the view remember every entity there was. */
  #holdsSpawns(): boolean {
    return this.#unackedDespawns > SPARE_DESPAWNS + 2 * this.#source.world.records.size;
  }

  #next(): EntityAcks | undefined {
    const { first } = this.#queue;
    return first?.phase === "seen" && !first.told && this.#holdsSpawns() ? undefined : first;
  }

  #sortQueue(): void {
    const { number } = this.#source.frame;
    const holdsSpawns = this.#holdsSpawns();
    this.#queue.sort(({ entity, queuedIn, told }) => {
      if (holdsSpawns && !told) return 0;
      const urgent = entity.owner === this.player || entity.shape.index < PLAYER_TYPE;
      return (number - queuedIn + 1) * entity.priority * (urgent ? URGENT_PRIORITY : 1);
    });
  }

  #writeQueue(encoder: StateEncoder, lossy: boolean): ViewReceipt["queued"] {
    const queue = this.#queue;
    let queued: ViewReceipt["queued"];
    for (let acks; (acks = this.#next()); queue.shift()) {
      const base = this.#baseOf(acks, lossy);
      const mask = this.#maskFor(acks, base);
      if (mask === 0) continue;
      if (!encoder.add(acks.entity, mask)) break;
      acks.sent = this.#source.frame.number;
      acks.base = base;
      acks.told = true;
      queued ??= [[], []];
      queued[0].push(acks);
      queued[1].push(mask === GONE ? GONE : base);
    }
    return queued;
  }

  #tellInputs(inputs: InputBuffer, written: readonly EntityAcks[], lossy: boolean): InputNews {
    const { applied, surplus } = inputs;
    this.#toldApplied = applied;
    for (const entity of this.#source.world.ownedBy(this.player)) {
      const acks = this.#acks.get(entity);
      if (!acks || this.#baseOf(acks, lossy) >= entity.lastChangedIn) continue;
      if (!written.includes(acks)) return { applied, surplus, ownAreCurrent: false };
    }
    return { applied, surplus, ownAreCurrent: true };
  }

  #settleEntity(acks: EntityAcks, frame: number, base: number, arrived: boolean): void {
    if (acks.phase === "seen") {
      const acked = this.#baseOf(acks, true);
      if (arrived && base <= acked) {
        acks.acked = Math.max(acked, frame);
      } else if (acked < frame && (acks.sent === frame || acks.base > acked)) {
        // No later packet makes up for this one, or for the lost one that it built on.
        acks.sent = acked;
        this.#watermark.fallBack();
        this.enqueue(acks);
      }
    } else if (acks.phase === "gone" && base === GONE) {
      if (arrived) this.#forget(acks);
      else this.enqueue(acks);
    }
  }

  /** The frame of an entity that the peer has acknowledged, or else that it was last sent. */
  #baseOf(acks: EntityAcks, acked: boolean): number {
    const all = acked ? this.#watermark.acked : this.#watermark.sent;
    return Math.max(acked ? acks.acked : acks.sent, all >= acks.since ? all : 0);
  }

  /** What a peer that has frame `base` of an entity lacks of it. */
  #maskFor({ entity, phase }: EntityAcks, base: number): number {
    if (phase !== "seen") return phase === "gone" ? GONE : 0;
    const { owner, shape } = entity;
    const allowed = owner === this.player ? (1 << shape.flagCount) - 1 : shape.publicMask;
    return base < entity.wholeSince ? allowed | WHOLE : entity.changedSince(base) & allowed;
  }

  /** A change to another player's private field must not cost this one a packet. */
  #skipUnchanged(): void {
    const queue = this.#queue;
    while (queue.first && this.#maskFor(queue.first, this.#baseOf(queue.first, false)) === 0) {
      queue.shift();
    }
  }

  /** Lets go of the shared updates if none of them is for this player. */
  #ownShared(): SharedUpdates | undefined {
    const shared = this.#shared;
    if (shared?.nextFor(this.player, 0) === shared?.entities.length) this.#shared = undefined;
    return this.#shared;
  }

  #queueShared(): void {
    if (this.#shared) this.#enqueueAll(this.#shared.entities);
    this.#shared = undefined;
  }

  #enqueueAll(entities: readonly ReadonlyEntity[]): void {
    for (const entity of entities) {
      const acks = this.#acks.get(entity);
      if (acks?.phase === "seen") this.enqueue(acks);
    }
  }

  #forget(acks: EntityAcks): void {
    acks.phase = "done";
    this.#unackedDespawns--;
    this.#acks.delete(acks.entity);
  }
}
