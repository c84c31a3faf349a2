/** While nothing is known against the path, a large world starts at once and doubles its pace. */
const BOLD = { leastBytes: 16_384, gain: 2 };
/** After congestion, the limit stays close to what the path carries. */
const WARY = { leastBytes: 4096, gain: 1.25 };
const WARY_MS = 2000;
/** A lossy socket shows what it can carry only between its stalls, so a few reports count. */
const RECENT_REPORTS = 5;

/**
 * How many bytes may be under way, by what the path has been seen to carry without a queue. The budget
 * starts full, and stays so while a game is quiet, so this is what keeps a slow path's queue short.
 */
export class FlightLimit {
  #waryMs: number = 0;
  /** The most that the path has carried in one round trip: since congestion, and for each report. */
  #carriedBytes: number = 0;
  #recentBytes: number[] = [0];

  get bytes(): number {
    const { leastBytes, gain } = this.#waryMs > 0 ? WARY : BOLD;
    return Math.max(leastBytes, gain * this.#carriedBytes);
  }

  /** So many bytes arrived during one packet's round trip, which without a queue takes `dueMs`. */
  measure(arrivedBytes: number, roundTripMs: number, dueMs: number): void {
    const bytes = arrivedBytes * Math.min(1, dueMs / roundTripMs);
    this.#recentBytes[0] = Math.max(this.#recentBytes[0]!, bytes);
    this.#carriedBytes = Math.max(this.#carriedBytes, bytes);
  }

  /** Takes a report. In `freeMs` of it, neither this limit nor the budget held anything back. */
  adapt(isCongested: boolean, freeMs: number): void {
    if (isCongested) this.#carriedBytes = Math.max(...this.#recentBytes);
    this.#waryMs = isCongested ? WARY_MS : this.#waryMs - freeMs;
    if (this.#recentBytes.unshift(0) > RECENT_REPORTS) this.#recentBytes.pop();
  }

  reset(): void {
    this.#carriedBytes = 0;
    this.#recentBytes = [0];
  }
}
