import type { LinkStats } from "./link-stats.ts";

/** What the path has shown for about a round trip. */
export interface PathReport {
  readonly durationMs: number;
  /** How far even the shortest round trip was above the path's best. */
  readonly queueMs: number;
  readonly jitterMs: number;
  readonly lossRate: number;
  /** A packet was lost in this time. */
  readonly hasLoss: boolean;
}

const MIN_REPORT_MS = 200;
/** The best round trip is forgotten after twice this, in case the route has changed. */
const BEST_ROUND_TRIP_MS = 10_000;

/**
 * A link's one estimate of its path, which every part of it reads and `stats` shows. The detector's
 * own round trip includes the time that the peer holds an answer, and serves only its timeouts.
 */
export class PathEstimate {
  roundTripMs: number;
  jitterMs: number;
  lossRate: number;
  readonly #stats: LinkStats;
  #isMeasured: boolean = false;
  /** The least round trip since the last report, of this long period, and of the one before. */
  #leastMs: number = Infinity;
  #bestMs: number = Infinity;
  #bestBeforeMs: number = Infinity;
  #bestSince: number;
  #reportedAt: number;
  #hasLoss: boolean = false;

  /** After a resume it starts from what the last link found. */
  constructor(stats: LinkStats, nowMs: number) {
    ({ roundTripMs: this.roundTripMs, jitterMs: this.jitterMs, lossRate: this.lossRate } = stats);
    this.#stats = stats;
    this.#bestSince = this.#reportedAt = nowMs;
  }

  /** The round trip without any queue. */
  get bestMs(): number | undefined {
    return this.#isMeasured ? Math.min(this.#bestMs, this.#bestBeforeMs) : undefined;
  }

  count(arrived: boolean): void {
    // Without the floor, a clean link would decay into subnormal numbers, which are slow.
    if (!arrived || this.lossRate > 1e-4) this.lossRate += (+!arrived - this.lossRate) / 64;
    else this.lossRate = 0;
    this.#hasLoss ||= !arrived;
    this.#stats[arrived ? "packetsArrived" : "packetsLost"]++;
    this.#stats.lossRate = this.lossRate;
  }

  /** Returns a report about once a round trip. */
  measure(roundTripMs: number, nowMs: number): PathReport | undefined {
    const errorMs = roundTripMs - this.roundTripMs;
    this.roundTripMs += this.#isMeasured ? errorMs / 8 : errorMs;
    this.jitterMs = this.#isMeasured ? this.jitterMs + (Math.abs(errorMs) - this.jitterMs) / 8 : 0;
    this.#stats.roundTripMs = this.roundTripMs;
    this.#stats.jitterMs = this.jitterMs;
    this.#isMeasured = true;
    this.#leastMs = Math.min(this.#leastMs, roundTripMs);
    this.#bestMs = Math.min(this.#bestMs, roundTripMs);
    const isDue = nowMs - this.#reportedAt > Math.max(MIN_REPORT_MS, this.roundTripMs);
    return isDue ? this.#report(nowMs) : undefined;
  }

  /** The path has changed, so no round trip of the old one holds. */
  reset(): void {
    this.#isMeasured = false;
    this.#leastMs = this.#bestMs = this.#bestBeforeMs = Infinity;
  }

  /** The queue that a report showed is not ours to drain, so it counts as part of the path. */
  accept({ queueMs }: PathReport): void {
    this.#bestMs = this.bestMs! + queueMs;
    this.#bestBeforeMs = Infinity;
  }

  #report(nowMs: number): PathReport {
    const durationMs = nowMs - this.#reportedAt;
    const queueMs = this.#leastMs - this.bestMs!;
    const hasLoss = this.#hasLoss;
    this.#hasLoss = false;
    this.#leastMs = Infinity;
    this.#reportedAt = nowMs;
    if (nowMs - this.#bestSince >= BEST_ROUND_TRIP_MS) {
      this.#bestBeforeMs = this.#bestMs;
      this.#bestMs = Infinity;
      this.#bestSince = nowMs;
    }
    return { durationMs, queueMs, jitterMs: this.jitterMs, lossRate: this.lossRate, hasLoss };
  }
}
