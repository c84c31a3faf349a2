import type { PacketMark } from "../format/downlink.ts";
import type { PacketHead } from "../format/state-format.ts";
import type { Frame } from "../world/frame.ts";

/**
 * Which of a peer's earlier packets the next one builds on: on an ordered stream the one before it, and
 * where packets can be lost only an acknowledged one.
 */
export class PacketChain {
  #newest: PacketMark | undefined;
  #newestWasLossy: boolean = false;
  #acked: PacketMark | undefined;
  #unsettled: number = 0;

  next({ number, tick }: Frame, applied: number, lossy: boolean): PacketHead {
    const newest = this.#newest;
    const follows = !lossy && this.#unsettled > 0;
    const head = {
      mark: { index: (newest?.index ?? -1) + 1, frame: number, tick, applied },
      anchor: follows ? newest : this.#acked,
      // A packet that could be lost does not vouch for those before it.
      run: follows && this.#newestWasLossy ? this.#unsettled : 1,
      ackedIndex: this.#acked?.index ?? -1,
    };
    this.#newest = head.mark;
    this.#newestWasLossy = lossy;
    this.#unsettled++;
    return head;
  }

  settle(mark: PacketMark, arrived: boolean): void {
    this.#unsettled--;
    if (arrived && mark.index > (this.#acked?.index ?? -1)) this.#acked = mark;
  }
}
