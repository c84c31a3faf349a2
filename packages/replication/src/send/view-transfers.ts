import { WHOLE } from "../format/downlink.ts";
import type { StateEncoder } from "../format/state-format.ts";
import type { EntityAcks } from "./entity-acks.ts";
import { Transfer, type Version } from "./transfer.ts";
import type { ViewLedger } from "./view-ledger.ts";

/** The pieces of one transfer that a packet carried. */
export type PiecesReceipt = readonly [acks: EntityAcks, transfer: Transfer, indexes: number[]];

/** The versions that are on their way to one peer in pieces, at most one for each entity. */
export class ViewTransfers {
  readonly #ledger: ViewLedger;
  /** Undefined while there are none, which is asked for every packet. */
  #open: Map<EntityAcks, Transfer> | undefined = undefined;
  #started: number = 0;

  constructor(ledger: ViewLedger) {
    this.#ledger = ledger;
  }

  get isIdle(): boolean {
    return !this.#open;
  }

  has(acks: EntityAcks): boolean {
    return !!this.#open?.has(acks);
  }

  start(acks: EntityAcks, version: Version, bytes: Uint8Array): void {
    (this.#open ??= new Map()).set(acks, new Transfer(++this.#started, version, bytes));
  }

  /** A later version of the entity is being sent. */
  buildOn(acks: EntityAcks): void {
    const transfer = this.#open?.get(acks);
    if (transfer) transfer.isBuiltOn = true;
  }

  cancel(acks: EntityAcks): void {
    if (this.#open?.delete(acks) && this.#open.size === 0) this.#open = undefined;
  }

  /** The entity's transfer. One ends here if the peer may lack its base, or may no longer see it all. */
  of(acks: EntityAcks, lossy: boolean): Transfer | undefined {
    const transfer = this.#open?.get(acks);
    if (!transfer) return undefined;
    const { base, mask } = transfer.version;
    const isAllowed = (mask & ~WHOLE & ~this.#ledger.allowedOf(acks.entity)) === 0;
    if (isAllowed && base <= this.#ledger.baseOf(acks, lossy)) return transfer;
    this.cancel(acks);
    acks.sent = this.#ledger.baseOf(acks, true);
    return undefined;
  }

  /** Writes the pieces that fit. */
  write(acks: EntityAcks, transfer: Transfer, encoder: StateEncoder): PiecesReceipt | undefined {
    const indexes = transfer.send((head, bytes) => encoder.addPiece(head, bytes));
    if (transfer.isSent) acks.sent = transfer.version.frame;
    return indexes.length > 0 ? [acks, transfer, indexes] : undefined;
  }

  settle([acks, transfer, indexes]: PiecesReceipt, arrived: boolean): void {
    const { frame, base } = transfer.version;
    const isOpen = this.#open?.get(acks) === transfer;
    transfer.settle(indexes, arrived);
    if (acks.phase !== "seen" || (arrived && !transfer.hasArrived)) return;
    if (!arrived && isOpen && !transfer.isBuiltOn) {
      acks.sent = this.#ledger.baseOf(acks, true);
    } else {
      if (isOpen) this.cancel(acks);
      this.#ledger.settle(acks, frame, base, arrived);
    }
    acks.viewer.enqueue(acks);
  }
}
