/** While nothing is known against the path, a large world starts at once and doubles its pace. */
const BOLD = { leastBytes: 16_384, gain: 2 };
/** After congestion, the limit stays close to what the path carries. */
const WARY = { leastBytes: 4096, gain: 1.25 };
const WARY_MS = 2000;

/**
 * How many bytes may be under way, by what the path has been seen to carry without a queue. The budget
 * starts full, and stays so while a game is quiet, so this is what keeps a slow path's queue short.
 */
export class FlightLimit {
  #waryMs: number = 0;
  /** The most that the path has carried in one round trip. */
  #carriedBytes: number = 0;
  #latestBytes: number = 0;

  get bytes(): number {
    const { leastBytes, gain } = this.#waryMs > 0 ? WARY : BOLD;
    return Math.max(leastBytes, gain * this.#carriedBytes);
  }

  /** So many bytes arrived during one packet's round trip, which without a queue takes `dueMs`. */
  measure(arrivedBytes: number, roundTripMs: number, dueMs: number): void {
    this.#latestBytes = arrivedBytes * Math.min(1, dueMs / roundTripMs);
    this.#carriedBytes = Math.max(this.#carriedBytes, this.#latestBytes);
  }

  /** The path may carry less than it did. */
  congested(): void {
    this.#carriedBytes = this.#latestBytes;
    this.#waryMs = WARY_MS;
  }

  /** For this long, neither the limit nor the budget has held anything back. */
  relax(durationMs: number): void {
    this.#waryMs -= durationMs;
  }

  reset(): void {
    this.#carriedBytes = this.#latestBytes = 0;
  }
}
