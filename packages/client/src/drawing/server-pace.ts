/** The quickest packet of such a span shows the path without its jitter. */
const WINDOW_MS = 250;
/** A slope counts once so many in a row agree, so a stall or a longer route is no drift. */
const SLOPES = 3;
/** Less is left to the clock's smoothing. */
const MIN_DRIFT = 0.005;
const MAX_DRIFT = 0.9;

interface Sample {
  readonly atMs: number;
  /** Local time less the room's. */
  readonly offsetMs: number;
}

const slopeOf = (from: Sample, to: Sample): number =>
  (to.offsetMs - from.offsetMs) / (to.atMs - from.atMs);

/** How fast the room's time passes: slower than ours while ticks overrun, faster as they catch up. */
export class ServerPace {
  /** The share of local time that the room loses. */
  #drift: number = 0;
  /** The quickest packet of each recent window. The last window is still open. */
  readonly #quickest: Sample[] = [];
  #windowEndsAt: number = -Infinity;
  /** What the room had lost by the last estimate. */
  #lostMs: number = 0;
  #estimatedAt: number = 0;
  /** Without news, a drift is trusted for as long as it was seen. */
  #trustedMs: number = 0;

  /** How many times longer a tick takes than it should. */
  slowdown(nowMs: number): number {
    return nowMs - this.#estimatedAt < this.#trustedMs ? 1 / (1 - this.#drift) : 1;
  }

  /** Local time, slowed to the room's pace. */
  paced(nowMs: number): number {
    return (
      nowMs - this.#lostMs - this.#drift * Math.min(nowMs - this.#estimatedAt, this.#trustedMs)
    );
  }

  /** Returns by how much the estimate of the drift has changed. */
  sample(roomMs: number, nowMs: number): number {
    const quickest = this.#quickest;
    const sample = { atMs: nowMs, offsetMs: nowMs - roomMs };
    const before = this.#drift;
    if (nowMs >= this.#windowEndsAt) {
      if (quickest.length > SLOPES) this.#estimate(nowMs);
      quickest.push(sample);
      this.#windowEndsAt = nowMs + WINDOW_MS;
    } else if (sample.offsetMs < quickest.at(-1)!.offsetMs) {
      quickest[quickest.length - 1] = sample;
    }
    return Math.abs(this.#drift - before);
  }

  #estimate(nowMs: number): void {
    const quickest = this.#quickest;
    const slopes = quickest.slice(1).map((sample, at) => slopeOf(quickest[at]!, sample));
    // The slope that is nearest to zero, or zero if they differ in sign.
    const least = Math.max(0, Math.min(...slopes)) + Math.min(0, Math.max(...slopes));
    // That errs low, so a drift that is known already is measured over all windows.
    const drift = least * this.#drift > 0 ? slopeOf(quickest[0]!, quickest.at(-1)!) : least;
    this.#lostMs = nowMs - this.paced(nowMs);
    this.#drift = Math.abs(least) < MIN_DRIFT ? 0 : Math.max(-1, Math.min(MAX_DRIFT, drift));
    this.#estimatedAt = nowMs;
    this.#trustedMs = nowMs - quickest.shift()!.atMs;
  }
}
