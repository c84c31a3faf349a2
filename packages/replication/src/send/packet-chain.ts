import type { PacketMark } from "../format/downlink.ts";
import type { PacketHead } from "../format/state-format.ts";
import type { Frame } from "../world/frame.ts";

/** The newest so many acknowledgements are not relied on to place a packet, in case they are false. */
const DOUBTED_ACKS = 2;
/** A false one makes the packets after it count as lost. So after a loss none is, until so many in a row. */
const ACKS_FOR_TRUST = 8;

/**
 * Which of a peer's earlier packets the next one builds on: on an ordered stream the one before it, and
 * where packets can be lost only an acknowledged one.
 */
export class PacketChain {
  #newest: PacketMark | undefined;
  #newestWasLossy: boolean = false;
  #acked: PacketMark | undefined;
  #unsettled: number = 0;
  #acksInRow: number = ACKS_FOR_TRUST;

  next({ number, tick }: Frame, applied: number, lossy: boolean): PacketHead {
    const newest = this.#newest;
    const follows = !lossy && this.#unsettled > 0;
    const trusted = this.#acksInRow >= ACKS_FOR_TRUST ? this.#acked : undefined;
    const head = {
      mark: { index: (newest?.index ?? -1) + 1, frame: number, tick, applied },
      anchor: follows ? newest : this.#acked,
      // A packet that could be lost does not vouch for those before it.
      run: follows && this.#newestWasLossy ? this.#unsettled : 1,
      heldIndex: trusted ? Math.max(-1, trusted.index - DOUBTED_ACKS) : -1,
    };
    this.#newest = head.mark;
    this.#newestWasLossy = lossy;
    this.#unsettled++;
    return head;
  }

  settle(mark: PacketMark, arrived: boolean): void {
    this.#unsettled--;
    this.#acksInRow = arrived ? this.#acksInRow + 1 : 0;
    if (arrived && mark.index > (this.#acked?.index ?? -1)) this.#acked = mark;
  }
}
