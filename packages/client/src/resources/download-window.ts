const MIN_BYTES = 2048;
const MAX_BYTES = 4 * 1024 * 1024;
/** State waits behind pieces on the WebSocket. Their queue is kept about this short. */
const QUEUE_MS = 60;
const MIN_PERIOD_MS = 300;
/** A delay that outlasts so many cuts of the window is no queue of ours: the path has changed. */
const FRUITLESS_CUTS = 2;

/** The pieces of about two round trips, and the sum and the least of their own round trips. */
interface Period {
  readonly startMs: number;
  pieces: number;
  bytes: number;
  grownBytes: number;
  sumMs: number;
  leastMs: number;
}

/**
 * How many resource bytes may be under way: enough to fill the link, but not its queue. Jitter and
 * stalls delay some pieces, and a queue delays all, so the queue shows in a period's least round trip.
 */
export class DownloadWindow {
  bytes: number;
  /** The round trip without a queue of ours. */
  #baseMs: number = Infinity;
  #period: Period = newPeriod(-Infinity);
  /** By how much the queue of the last period was too long. */
  #excessMs: number = 0;
  #fruitlessCuts: number = 0;

  constructor(bytes: number) {
    this.bytes = bytes;
  }

  /** A piece has come, so long after the credit that allowed it. */
  measure(bytes: number, roundTripMs: number, nowMs: number): void {
    if (this.#period.pieces === 0) this.#period = newPeriod(nowMs);
    const period = this.#period;
    period.pieces++;
    period.bytes += bytes;
    period.sumMs += roundTripMs;
    period.leastMs = Math.min(period.leastMs, roundTripMs);
    this.#baseMs = Math.min(this.#baseMs, roundTripMs);

    // While there is no queue at all, the window doubles in each round trip.
    if (roundTripMs - this.#baseMs < QUEUE_MS / 4) {
      this.bytes += bytes;
      period.grownBytes += bytes;
    }
    const meanMs = period.sumMs / period.pieces;
    if (nowMs - period.startMs > Math.max(MIN_PERIOD_MS, 2 * meanMs)) this.#adjust(meanMs, nowMs);
    this.bytes = Math.max(MIN_BYTES, Math.min(MAX_BYTES, this.bytes));
  }

  #adjust(meanMs: number, nowMs: number): void {
    const { leastMs, bytes, grownBytes, startMs } = this.#period;
    const excessMs = leastMs - this.#baseMs - QUEUE_MS;
    const wasFruitless = this.#excessMs > QUEUE_MS / 6 && excessMs > 0.75 * this.#excessMs;
    this.#fruitlessCuts = wasFruitless ? this.#fruitlessCuts + 1 : 0;
    this.#excessMs = excessMs;
    this.#period = newPeriod(nowMs);
    if (this.#fruitlessCuts >= FRUITLESS_CUTS) {
      this.#baseMs = leastMs;
      return;
    }
    const factor = Math.min(2, 1 - excessMs / meanMs);
    const fitting = Math.max((this.bytes - grownBytes) * factor, factor > 1 ? this.bytes : 0);
    // Credit cannot be taken back, so it must not grow far past what was used.
    this.bytes = Math.min(fitting, (4 * bytes * meanMs) / (nowMs - startMs));
  }
}

function newPeriod(startMs: number): Period {
  return { startMs, pieces: 0, bytes: 0, grownBytes: 0, sumMs: 0, leastMs: Infinity };
}
