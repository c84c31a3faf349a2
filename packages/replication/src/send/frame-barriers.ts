import type { ReadonlyEntity } from "../world/frame.ts";
import type { ViewLedger } from "./view-ledger.ts";

/** Only the first of each queue is ever asked about: answers, events and unreliable events. */
const MAX_BARRIERS = 4;

/** Tells when a peer holds every change up to a frame, also while its entities go on changing. */
export class FrameBarriers {
  readonly #ledger: ViewLedger;
  /** By frame, the entities that the peer has yet to acknowledge. They only get fewer. */
  readonly #lacking: Map<number, ReadonlyEntity[]> = new Map();

  constructor(ledger: ViewLedger) {
    this.#ledger = ledger;
  }

  /** For a frame that has been published. Unless packets can be lost, to be sent is to be held. */
  isPassed(frame: number, lossy: boolean): boolean {
    const { watermark, acks } = this.#ledger;
    const all = this.#lacking;
    if ((lossy ? watermark.acked : watermark.sent) >= frame) return true;
    const lacking = (all.get(frame) ?? [...acks.keys()]).filter(
      (it) => !this.#holds(it, frame, true),
    );
    all.delete(frame);
    if (all.set(frame, lacking).size > MAX_BARRIERS) all.delete(all.keys().next().value!);
    return lacking.every((entity) => this.#holds(entity, frame, lossy));
  }

  #holds(entity: ReadonlyEntity, frame: number, acked: boolean): boolean {
    const ledger = this.#ledger;
    const acks = ledger.acks.get(entity);
    if (acks?.phase !== "seen") return !acks || (!acked && acks.queuedIn === 0);
    const base = ledger.baseOf(acks, acked);
    return base >= frame || ledger.maskFor(acks, base) === 0;
  }
}
