import { TokenBucket } from "../token-bucket.ts";
import { nextBudget } from "./budget-policy.ts";
import type { LinkStats } from "./link-stats.ts";
import type { Flight } from "./packet-tracker.ts";
import type { PathEstimate, PathReport } from "./path-estimate.ts";

export interface WindowOptions {
  readonly stats: LinkStats;
  readonly maxSendBytesPerSecond: number;
  /** With this many packets beyond the newest acknowledgement, only probes are sent. */
  readonly maxUnacked: number;
  readonly sendIntervalMs: number;
}

/** With no acknowledgement for this long beyond the round trip, the path has stalled. */
const STALL_MS = 500;

/**
 * How much may be sent: a budget of bytes a second, and a window that only acknowledgements move.
 * A timeout frees nothing, or false losses would refill a stalled socket.
 */
export class SendWindow {
  /** When the oldest packet beyond the newest acknowledgement was sent, or Infinity. */
  waitingSince: number = Infinity;
  /** The index of the newest packet that was sent, and of the newest that was acknowledged. */
  sentIndex: number = 0;
  ackedIndex: number = 0;
  readonly #options: WindowOptions;
  readonly #path: PathEstimate;
  readonly #budget: TokenBucket;
  #sentBytes: number = 0;
  #ackedBytes: number = 0;
  #sentBytesAtReport: number = 0;

  constructor(options: WindowOptions, path: PathEstimate, nowMs: number) {
    this.#options = options;
    this.#path = path;
    this.#budget = new TokenBucket(0, Infinity, nowMs);
    this.#setBudget(options.maxSendBytesPerSecond);
  }

  get isFull(): boolean {
    return this.sentIndex - this.ackedIndex >= this.#options.maxUnacked;
  }

  isStalled(nowMs: number): boolean {
    return nowMs - this.waitingSince > this.#path.roundTripMs + STALL_MS;
  }

  /** The bytes that may be sent now. A packet may be started while this is above 0. */
  allowance(nowMs: number): number {
    if (this.isFull || this.isStalled(nowMs)) return 0;
    // Beyond the round trip, the window covers the time that the peer may hold its answer.
    const coveredMs = Math.min(this.#path.bestMs ?? 100, 1000) + 250 + this.#options.sendIntervalMs;
    const window = this.#budget.perSecond * (coveredMs / 1000) + 4096;
    return Math.min(this.#budget.fill(nowMs), window - this.#sentBytes + this.#ackedBytes);
  }

  /** Whether the path shows no congestion, and has room that new data will not need. */
  hasSurplus(nowMs: number): boolean {
    const { maxSendBytesPerSecond, maxUnacked } = this.#options;
    return (
      this.#budget.perSecond >= maxSendBytesPerSecond &&
      this.#budget.isMostlyFull(nowMs) &&
      this.sentIndex - this.ackedIndex < maxUnacked / 2 &&
      this.allowance(nowMs) > 0
    );
  }

  /** Counts a tracked packet as sent. */
  launch(bytes: number, receipts: Flight["receipts"], nowMs: number): Flight {
    this.#budget.tokens -= bytes;
    this.waitingSince = Math.min(this.waitingSince, nowMs);
    return {
      index: ++this.sentIndex,
      sentAt: nowMs,
      bytes,
      endByte: (this.#sentBytes += bytes),
      receipts,
      next: undefined,
      isSettled: false,
      isCopied: false,
    };
  }

  acknowledge({ index, endByte, next }: Flight): void {
    this.ackedIndex = Math.max(this.ackedIndex, index);
    if (endByte <= this.#ackedBytes) return;
    this.#ackedBytes = endByte;
    this.waitingSince = next?.sentAt ?? Infinity;
  }

  adapt(report: PathReport): void {
    const used = ((this.#sentBytes - this.#sentBytesAtReport) * 1000) / report.durationMs;
    const max = this.#options.maxSendBytesPerSecond;
    this.#sentBytesAtReport = this.#sentBytes;
    this.#setBudget(nextBudget({ allowed: this.#budget.perSecond, used, max }, report));
  }

  /** The path has changed, so what is in flight on the old one fills nothing. */
  reset(): void {
    this.waitingSince = Infinity;
    this.#ackedBytes = this.#sentBytes;
  }

  #setBudget(bytesPerSecond: number): void {
    this.#budget.perSecond = this.#options.stats.budgetBytesPerSecond = bytesPerSecond;
    this.#budget.burst = (bytesPerSecond * 2 * this.#options.sendIntervalMs) / 1000;
  }
}
