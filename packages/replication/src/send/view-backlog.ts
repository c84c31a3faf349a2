import { GONE } from "../format/downlink.ts";
import type { StateEncoder } from "../format/state-format.ts";
import type { Frame, ReadonlyWorld } from "../world/frame.ts";
import type { EntityAcks } from "./entity-acks.ts";
import type { Lap, Visit } from "./lap.ts";
import type { RecentChanges } from "./recent-changes.ts";
import type { ScoreSorter } from "./score-sorter.ts";
import { scoreOf, SendQueue } from "./send-queue.ts";
import type { ViewLedger } from "./view-ledger.ts";
import { type PiecesReceipt, ViewTransfers } from "./view-transfers.ts";

/** What a packet took from a backlog. */
export interface BacklogReceipt {
  readonly entities: EntityAcks[];
  /** For each, the frame that it built on, or `GONE` for a despawn. */
  readonly bases: number[];
  pieces: PiecesReceipt[] | undefined;
}

interface BacklogSource {
  readonly world: ReadonlyWorld;
  readonly frame: Frame;
  readonly sorter: ScoreSorter;
  readonly recent: RecentChanges;
}

/** The unacknowledged despawns that a view may keep, beyond two for each entity of the world. */
const SPARE_DESPAWNS = 1024;
const NONE: readonly never[] = [];

/** What has to be written for one player alone, and in which order: spawns, repairs and pieces. */
export class ViewBacklog {
  readonly #source: BacklogSource;
  readonly #ledger: ViewLedger;
  readonly #queue: SendQueue = new SendQueue();
  readonly #transfers: ViewTransfers;
  readonly #transferStarted: () => void;

  constructor(source: BacklogSource, ledger: ViewLedger, transferStarted: () => void) {
    this.#source = source;
    this.#ledger = ledger;
    this.#transfers = new ViewTransfers(ledger);
    this.#transferStarted = transferStarted;
  }

  get isEmpty(): boolean {
    return this.#queue.length === 0 && this.#transfers.isIdle;
  }

  /** The most that one turn of each waiting entity takes. */
  get maxBits(): number {
    return this.#queue.maxBits;
  }

  get waiting(): readonly EntityAcks[] {
    return this.#queue.waiting;
  }

  /** Its lap, if it is on one, has something to send. */
  get lags(): boolean {
    const { lap } = this.#ledger;
    return !!lap && lap.sent < this.#source.frame.number;
  }

  /** What may be sent next, besides the lap. */
  get next(): EntityAcks | undefined {
    const { first } = this.#queue;
    return first?.phase === "seen" && !first.told && this.#holdsSpawns() ? undefined : first;
  }

  add(acks: EntityAcks, since: number = this.#source.frame.number): void {
    this.#ledger.lap?.loosen(acks);
    this.#queue.add(acks, since);
  }

  hide(acks: EntityAcks): void {
    this.#transfers.cancel(acks);
    this.#ledger.hide(acks);
    if (acks.told) this.add(acks);
    else this.#ledger.forget(acks);
  }

  /** If the budget may not hold all, puts the most urgent first. */
  order(budgetBits: number): void {
    const holdsSpawns = this.#holdsSpawns();
    const { lap, player } = this.#ledger;
    if (this.#queue.maxBits <= budgetBits && !holdsSpawns && !lap) return;
    const { sorter, frame } = this.#source;
    this.#queue.order(sorter, player, frame.number, holdsSpawns, lap);
  }

  /** Lets go of the entities that came and went. */
  prune(): void {
    if (this.#queue.length > 2 * this.#ledger.acks.size) this.#queue.prune();
  }

  /** A change to another player's private field must not cost this one a packet. */
  skipUnchanged(lossy: boolean): void {
    const ledger = this.#ledger;
    while (this.lags && this.#advance(ledger.lap!, undefined, undefined));
    for (let acks; (acks = this.#queue.first); this.#queue.shift()) {
      const transfer = this.#transfers.of(acks, lossy);
      if (transfer?.isSent && lossy) continue;
      if (transfer?.isSent === false) return;
      if (ledger.maskFor(acks, ledger.baseOf(acks, false)) !== 0) return;
    }
  }

  /** Writes until the packet is full. `applied` is the number of the player's last applied input. */
  write(encoder: StateEncoder, lossy: boolean, applied: number): BacklogReceipt | undefined {
    if (this.#queue.length === 0 && !this.lags) return undefined;
    const receipt: BacklogReceipt = { entities: [], bases: [], pieces: undefined };
    const { lap } = this.#ledger;
    while (this.#writeQueue(encoder, lossy, applied, receipt) && this.lags) {
      if (!this.#advance(lap!, encoder, receipt)) break;
    }
    if (lap) this.skipUnchanged(lossy);
    return receipt;
  }

  settle({ entities, bases, pieces }: BacklogReceipt, frame: number, arrived: boolean): void {
    for (const each of pieces ?? NONE) this.#transfers.settle(each, arrived);
    for (let at = 0; at < entities.length; at++) {
      const acks = entities[at]!;
      if (acks.phase === "seen") {
        this.#ledger.settle(acks, frame, bases[at]!, arrived);
      } else if (acks.phase === "gone" && bases[at] === GONE) {
        if (arrived) this.#ledger.forget(acks);
        else this.add(acks);
      }
    }
  }

  /** A peer that never acknowledges a despawn would make the view remember every entity there was. */
  #holdsSpawns(): boolean {
    return this.#ledger.unackedDespawns > SPARE_DESPAWNS + 2 * this.#source.world.records.size;
  }

  /** Writes those that have a better claim than the lap. False if the packet is full. */
  #writeQueue(
    encoder: StateEncoder,
    lossy: boolean,
    applied: number,
    receipt: BacklogReceipt,
  ): boolean {
    const { lap, player } = this.#ledger;
    const frame = this.#source.frame.number;
    for (let acks; (acks = this.next);) {
      if (lap) {
        if (scoreOf(acks, player, frame) < frame - lap.sent) break;
        if (lap.frameOf(acks) < frame) lap.loosen(acks);
      }
      const transfer = this.#transfers.of(acks, lossy);
      if (transfer && !transfer.isSent) {
        const pieces = this.#transfers.write(acks, transfer, encoder);
        if (pieces) (receipt.pieces ??= []).push(pieces);
        if (transfer.isSent) continue;
        // The packet is full. The others get their turn before its next pieces.
        if (pieces) this.#queue.rotate(frame);
        return false;
      }
      // Where its pieces can be lost, nothing builds on them. Their verdict queues the entity again.
      if (transfer && lossy) this.#queue.shift();
      else if (!this.#writeFirst(acks, encoder, lossy, applied, receipt)) return false;
    }
    return true;
  }

  /** The lap writes the ordinary changes of the loose entities that it meets, to take them over. */
  #advance(
    lap: Lap,
    encoder: StateEncoder | undefined,
    receipt: BacklogReceipt | undefined,
  ): boolean {
    const ledger = this.#ledger;
    const { frame, recent } = this.#source;
    return lap.advance(frame.number, encoder, (acks, lastVisit): Visit => {
      const { entity } = acks;
      if (acks.phase !== "seen" || this.#transfers.has(acks)) return "behind";
      const base = ledger.baseOf(acks, false);
      const mask = ledger.maskFor(acks, base);
      const isOrdinary = entity.owner !== ledger.player && recent.isOrdinary(entity, mask);
      if (mask === 0)
        return isOrdinary || entity.lastChangedIn <= lastVisit ? "ordinary" : "current";
      if (!isOrdinary) return "behind";
      if (!encoder?.add(entity, mask, base, ledger.beforeOf(acks, false, base))) return "no room";
      acks.base = base;
      acks.sent = frame.number;
      // Its place in the queue stays, for its next change.
      if (acks.queuedIn !== 0) acks.queuedIn = frame.number + 1;
      receipt!.entities.push(acks);
      receipt!.bases.push(base);
      return "ordinary";
    });
  }

  /** Writes the first of the queue, or starts its transfer. False if the packet has no room. */
  #writeFirst(
    acks: EntityAcks,
    encoder: StateEncoder,
    lossy: boolean,
    applied: number,
    receipt: BacklogReceipt,
  ): boolean {
    const base = this.#ledger.baseOf(acks, lossy);
    const mask = this.#ledger.maskFor(acks, base);
    const before = this.#ledger.beforeOf(acks, lossy, base);
    const added = mask !== 0 && encoder.add(acks.entity, mask, base, before);
    if (mask === 0 || added === true) this.#queue.shift();
    if (!added) return mask === 0;

    const frame = this.#source.frame.number;
    this.#transfers.buildOn(acks);
    acks.base = base;
    acks.told = true;
    if (added === true) {
      acks.sent = frame;
      receipt.entities.push(acks);
      receipt.bases.push(mask === GONE ? GONE : base);
    } else {
      const { id, shape } = acks.entity;
      this.#transfers.start(acks, { id, shape, frame, base, mask, applied }, added);
      this.#transferStarted();
    }
    return true;
  }
}
