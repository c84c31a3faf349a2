import type { Context } from "./context.ts";

/** What RFC 9002 arrives at from its initial round trip of 333 ms. */
const FIRST_TIMEOUT_MS = 1000;
// Back-off spares a silent peer, but random loss must not make a game wait for long.
const MAX_BACKOFF = 4;
const MAX_BACKED_OFF_MS = 1000;

/** The estimate behind timeouts, after RFC 9002, sections 5.3 and 6.2.1. */
export class RoundTrip {
  /** How long a packet may go unacknowledged. */
  timeoutMs = FIRST_TIMEOUT_MS;
  /** NaN until measured. */
  smoothedMs = NaN;
  deviationMs = NaN;
  #backoff = 1;
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
    this.timeoutMs += context.maxAckDelayMs;
  }

  /**
   * The time comes in its array, since a fraction that crosses a call is boxed. `afterGap`: earlier
   * headers went missing, and the sample may include the wait for this one.
   */
  measure(sentMs: readonly number[], at: number, afterGap: boolean): void {
    const sampleMs = this.#context.nowMs - sentMs[at]!;
    if (!(sampleMs >= 0)) return;
    if (this.smoothedMs >= 0) {
      let errorMs = sampleMs - this.smoothedMs;
      if (afterGap) errorMs = Math.min(errorMs, this.smoothedMs + 1);
      // On a steady link these would decay into subnormal numbers, which are slow.
      if (Math.abs(errorMs) + this.deviationMs > 1e-6) {
        this.smoothedMs += errorMs / 8;
        this.deviationMs += (Math.abs(errorMs) - this.deviationMs) / 4;
      }
    } else {
      this.smoothedMs = sampleMs;
      this.deviationMs = sampleMs / 2;
    }
    const marginMs = 4 * this.deviationMs;
    this.timeoutMs = this.smoothedMs + (marginMs > 1 ? marginMs : 1) + this.#context.maxAckDelayMs;
    this.#backoff = 1;
  }

  backOff(): void {
    if (this.#backoff < MAX_BACKOFF && this.timeoutMs < MAX_BACKED_OFF_MS) {
      this.#backoff *= 2;
      this.timeoutMs = Math.min(2 * this.timeoutMs, MAX_BACKED_OFF_MS);
    }
  }
}
