import { Allowance } from "./allowance.ts";
import type { MeterParts } from "./meter-parts.ts";
import { BURST_SECONDS, FREE_DOWNLOADS, PIECE_COST_BYTES, SPLINTER_BYTES } from "./tariff.ts";

/** Paces one connection's resources. What any client needs waits only for its address. */
export class DownloadMeter {
  readonly #ofAddress: Allowance;
  readonly #repeats: Allowance;
  #freeBytes: number = 0;

  constructor({ limits, resources }: MeterParts, ofAddress: Allowance, nowMs: number) {
    this.#ofAddress = ofAddress;
    this.#repeats = new Allowance(limits.repeatBytesPerSecond, BURST_SECONDS.repeats, nowMs);
    this.offered(resources.bytes, resources.size + 1);
  }

  /** There is something new to list and to download. */
  offered(bytes: number, count: number = 1): void {
    this.#freeBytes += FREE_DOWNLOADS * (bytes + count * SPLINTER_BYTES);
  }

  /** Counts a piece or a part of the manifest, and returns how long the next must wait. */
  sent(bytes: number, isCutByCredit: boolean, nowMs: number): number {
    const cost = Math.max(bytes, PIECE_COST_BYTES);
    const isFree = this.#freeBytes > 0 && !(isCutByCredit && bytes < SPLINTER_BYTES);
    if (isFree) this.#freeBytes -= Math.max(bytes, SPLINTER_BYTES);
    const waitMs = this.#ofAddress.spend(cost, nowMs);
    return isFree ? waitMs : Math.max(waitMs, this.#repeats.spend(cost, nowMs));
  }
}
