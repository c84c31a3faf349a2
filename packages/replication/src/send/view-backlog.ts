import { GONE } from "../format/downlink.ts";
import type { StateEncoder } from "../format/state-format.ts";
import type { Frame, ReadonlyWorld } from "../world/frame.ts";
import type { EntityAcks } from "./entity-acks.ts";
import type { ScoreSorter } from "./score-sorter.ts";
import { SendQueue } from "./send-queue.ts";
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

  /** What may be sent next. */
  get next(): EntityAcks | undefined {
    const { first } = this.#queue;
    return first?.phase === "seen" && !first.told && this.#holdsSpawns() ? undefined : first;
  }

  add(acks: EntityAcks): void {
    this.#queue.add(acks, this.#source.frame.number);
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
    if (this.#queue.maxBits <= budgetBits && !holdsSpawns) return;
    const { sorter, frame } = this.#source;
    this.#queue.order(sorter, this.#ledger.player, frame.number, holdsSpawns);
  }

  /** Lets go of the entities that came and went. */
  prune(): void {
    if (this.#queue.length > 2 * this.#ledger.acks.size) this.#queue.prune();
  }

  /** A change to another player's private field must not cost this one a packet. */
  skipUnchanged(lossy: boolean): void {
    const ledger = this.#ledger;
    for (let acks; (acks = this.#queue.first); this.#queue.shift()) {
      const transfer = this.#transfers.of(acks, lossy);
      if (transfer?.isSent && lossy) continue;
      if (transfer?.isSent === false) return;
      if (ledger.maskFor(acks, ledger.baseOf(acks, false)) !== 0) return;
    }
  }

  /** Writes until the packet is full. `applied` is the number of the player's last applied input. */
  write(encoder: StateEncoder, lossy: boolean, applied: number): BacklogReceipt | undefined {
    if (this.#queue.length === 0) return undefined;
    const receipt: BacklogReceipt = { entities: [], bases: [], pieces: undefined };
    for (let acks; (acks = this.next);) {
      const transfer = this.#transfers.of(acks, lossy);
      if (transfer && !transfer.isSent) {
        const pieces = this.#transfers.write(acks, transfer, encoder);
        if (pieces) (receipt.pieces ??= []).push(pieces);
        if (transfer.isSent) continue;
        // The packet is full. The others get their turn before its next pieces.
        if (pieces) this.#queue.rotate(this.#source.frame.number);
        break;
      }
      // Where its pieces can be lost, nothing builds on them. Their verdict queues the entity again.
      if (transfer && lossy) this.#queue.shift();
      else if (!this.#writeFirst(acks, encoder, lossy, applied, receipt)) break;
    }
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
