import type { BitWriter } from "@rask/protocol-codec";
import { PLAYER_TYPE } from "../definition/schema.ts";
import { GONE, type InputNews } from "../format/downlink.ts";
import type { SharedUpdates } from "../format/shared-updates.ts";
import type { StateEncoder } from "../format/state-format.ts";
import type { Frame, ReadonlyEntity, ReadonlyWorld } from "../world/frame.ts";
import type { AckWatermark, Stamp } from "./ack-watermark.ts";
import { EntityAcks, type Viewer } from "./entity-acks.ts";
import { FrameBarriers } from "./frame-barriers.ts";
import type { InputBuffer } from "./input-buffer.ts";
import { SendQueue } from "./send-queue.ts";
import type { Sightings } from "./sightings.ts";
import { ViewLedger } from "./view-ledger.ts";
import { type PiecesReceipt, ViewTransfers } from "./view-transfers.ts";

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
  readonly queued: Queued | undefined;
}

/** What a packet took from the queue. */
interface Queued {
  readonly entities: EntityAcks[];
  /** For each, the frame that it built on, or `GONE` for a despawn. */
  readonly bases: number[];
  pieces: PiecesReceipt[] | undefined;
}

/** Under a tight budget, the player's own entities and the room's come first. */
const URGENT_PRIORITY = 8;
/** The unacknowledged despawns that a view may keep, beyond two for each entity of the world. */
const SPARE_DESPAWNS = 1024;
const NONE: readonly never[] = [];

/** What one player sees of a world, and what it still lacks of that. It knows no bits. */
export class PeerView implements Viewer {
  readonly player: number;
  readonly #source: ViewSource;
  readonly #inputs: InputBuffer | undefined;
  readonly #ledger: ViewLedger;
  readonly #acks: Map<ReadonlyEntity, EntityAcks>;
  readonly #queue: SendQueue = new SendQueue();
  readonly #watermark: AckWatermark;
  readonly #transfers: ViewTransfers;
  readonly #barriers: FrameBarriers;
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
    const ledger = (this.#ledger = new ViewLedger(player));
    this.#acks = ledger.acks;
    this.#watermark = ledger.watermark;
    this.#transfers = new ViewTransfers(ledger);
    this.#barriers = new FrameBarriers(ledger);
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
    if (this.#watermark.holds && this.#isCaughtUp() && !this.#wasLossy) this.#shared = updates;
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
      this.#transfers.cancel(acks);
      acks.phase = "gone";
      this.#unackedDespawns++;
      if (acks.told) this.enqueue(acks);
      else this.#forget(acks);
    }
  }

  /** The entities of a group that the player has joined or left are sent whole again. */
  setGroups(groups: ReadonlySet<string>): void {
    const before = this.#ledger.groups;
    if (groups.size === before.size && [...groups].every((group) => before.has(group))) return;
    this.#ledger.groups = new Set(groups);
    for (const entity of [...this.shown()]) {
      const { group, shape } = entity;
      if (group === undefined || groups.has(group) === before.has(group)) continue;
      if (!shape.groupMask || !this.sees(entity)) continue;
      this.show(entity, false);
      this.show(entity, true);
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
      return acks?.phase !== "seen" || this.#ledger.baseOf(acks, lossy) > 0;
    });
  }

  /** Whether what is sent now would arrive after all that the player sees of a frame. */
  holds(frame: number, lossy: boolean = this.#wasLossy): boolean {
    const isFilled = this.#acks.size > 0 && frame <= this.#source.frame.number;
    return isFilled && this.#barriers.isPassed(frame, lossy);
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
    encoder.begin(writer, limitBits, tick);
    const queued = this.#queue.length > 0 ? this.#writeQueue(encoder, lossy) : undefined;
    const shared = this.#shared;
    const isCaughtUp = this.#isCaughtUp();
    if (shared) {
      this.#nextShared = encoder.addShared(shared, this.player, this.#nextShared);
      if (isCaughtUp && this.#nextShared === shared.entities.length) this.#shared = undefined;
    }
    const completes = isCaughtUp && !this.#shared;
    const { index, epoch } = this.#watermark.stamp(frame, completes);
    encoder.end(this.#inputs && this.#tellInputs(this.#inputs, queued?.entities ?? [], lossy));
    const receipt = { frame, index, epoch, completes, shared: shared?.entities, queued };
    return (this.#newestReceipt = receipt);
  }

  settle(receipt: ViewReceipt, arrived: boolean): void {
    const { frame, shared, queued } = receipt;
    if (!arrived && receipt === this.#newestReceipt && this.#inputs?.applied) {
      this.#toldApplied = -1;
    }
    for (const pieces of queued?.pieces ?? NONE) this.#transfers.settle(pieces, arrived);
    for (let at = 0; queued && at < queued.entities.length; at++) {
      this.#settleEntity(queued.entities[at]!, frame, queued.bases[at]!, arrived);
    }
    if (this.#watermark.settle(receipt, arrived) || !shared) return;
    this.#watermark.fallBack();
    this.#enqueueAll(shared);
  }

  /** A peer that never acknowledges a despawn would make the view remember every entity there was. */
  #holdsSpawns(): boolean {
    return this.#unackedDespawns > SPARE_DESPAWNS + 2 * this.#source.world.records.size;
  }

  #isCaughtUp(): boolean {
    return this.#queue.length === 0 && this.#transfers.isIdle;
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

  #writeQueue(encoder: StateEncoder, lossy: boolean): Queued {
    const queued: Queued = { entities: [], bases: [], pieces: undefined };
    for (let acks; (acks = this.#next());) {
      const transfer = this.#transfers.of(acks, lossy);
      if (transfer && !transfer.isSent) {
        const pieces = this.#transfers.write(acks, transfer, encoder);
        if (pieces) (queued.pieces ??= []).push(pieces);
        if (transfer.isSent) continue;
        // The packet is full. The others get their turn before its next pieces.
        if (pieces) this.#queue.rotate(this.#source.frame.number);
        break;
      }
      // Where its pieces can be lost, nothing builds on them. Their verdict queues the entity again.
      if (transfer && lossy) this.#queue.shift();
      else if (!this.#writeFirst(acks, encoder, lossy, queued)) break;
    }
    return queued;
  }

  /** Writes the first of the queue, or starts its transfer. False if the packet has no room. */
  #writeFirst(acks: EntityAcks, encoder: StateEncoder, lossy: boolean, queued: Queued): boolean {
    const base = this.#ledger.baseOf(acks, lossy);
    const mask = this.#ledger.maskFor(acks, base);
    const added = mask !== 0 && encoder.add(acks.entity, mask, base);
    if (mask === 0 || added === true) this.#queue.shift();
    if (!added) return mask === 0;

    const frame = this.#source.frame.number;
    this.#transfers.buildOn(acks);
    acks.base = base;
    acks.told = true;
    if (added === true) {
      acks.sent = frame;
      queued.entities.push(acks);
      queued.bases.push(mask === GONE ? GONE : base);
    } else {
      const { id, shape } = acks.entity;
      const applied = this.#inputs?.applied ?? 0;
      this.#transfers.start(acks, { id, shape, frame, base, mask, applied }, added);
      // A shared update of this entity would tell the peer that the transfer is over.
      this.#queueShared();
    }
    return true;
  }

  #tellInputs(inputs: InputBuffer, written: readonly EntityAcks[], lossy: boolean): InputNews {
    const { applied, surplus } = inputs;
    this.#toldApplied = applied;
    for (const entity of this.#source.world.ownedBy(this.player)) {
      const acks = this.#acks.get(entity);
      if (!acks || this.#ledger.baseOf(acks, lossy) >= entity.lastChangedIn) continue;
      if (!written.includes(acks)) return { applied, surplus, ownAreCurrent: false };
    }
    return { applied, surplus, ownAreCurrent: true };
  }

  #settleEntity(acks: EntityAcks, frame: number, base: number, arrived: boolean): void {
    if (acks.phase === "seen") {
      this.#ledger.settle(acks, frame, base, arrived);
    } else if (acks.phase === "gone" && base === GONE) {
      if (arrived) this.#forget(acks);
      else this.enqueue(acks);
    }
  }

  /** A change to another player's private field must not cost this one a packet. */
  #skipUnchanged(): void {
    const [queue, ledger] = [this.#queue, this.#ledger];
    for (let acks; (acks = queue.first); queue.shift()) {
      const transfer = this.#transfers.of(acks, this.#wasLossy);
      if (transfer?.isSent && this.#wasLossy) continue;
      if (transfer?.isSent === false || ledger.maskFor(acks, ledger.baseOf(acks, false)) !== 0)
        return;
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
