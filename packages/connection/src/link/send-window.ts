import { MAX_PACKET_BYTES } from "../protocol/messages.ts";
import { TokenBucket } from "../token-bucket.ts";
import { isCongested, nextBudget } from "./budget-policy.ts";
import { FlightLimit } from "./flight-limit.ts";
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
/** In a stall, the pause between two rounds of sending is this share of the silence so far. */
const STALL_PAUSE = 1 / 8;
/** A queue that outlasts this many cuts in a row is someone else's, such as a download's. */
const MAX_CUTS = 4;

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
  /** Data had to wait for room in the lane, since the last report. */
  laneWasFull: boolean = false;
  readonly #options: WindowOptions;
  readonly #path: PathEstimate;
  readonly #budget: TokenBucket;
  readonly #limit: FlightLimit = new FlightLimit();
  #sentBytes: number = 0;
  /** Up to the newest acknowledgement, lost or not. */
  #ackedBytes: number = 0;
  #arrivedBytes: number = 0;
  #sentBytesAtReport: number = 0;
  #arrivedBytesAtReport: number = 0;
  #wasLimited: boolean = false;
  #cuts: number = 0;
  #dataSentAt: number = -Infinity;
  #answeredAt: number = -Infinity;

  constructor(options: WindowOptions, path: PathEstimate, nowMs: number) {
    this.#options = options;
    this.#path = path;
    this.#budget = new TokenBucket(0, Infinity, nowMs);
    this.#setBudget(options.maxSendBytesPerSecond);
  }

  get isFull(): boolean {
    return this.sentIndex - this.ackedIndex >= this.#options.maxUnacked;
  }

  get #provenRoom(): number {
    return this.#limit.bytes - this.#sentBytes + this.#ackedBytes;
  }

  /** An answer is overdue, and nothing has been heard. While packets keep coming, it is a queue. */
  isStalled(nowMs: number, heardAt: number = this.#answeredAt): boolean {
    const expectedAt = Math.max(this.waitingSince + this.#path.roundTripMs, heardAt);
    return nowMs - expectedAt > STALL_MS;
  }

  /** The bytes that may be sent now. A packet may be started while this is above 0. */
  allowance(nowMs: number): number {
    if (this.isFull) return 0;
    // Beyond the round trip, the window covers the time that the peer may hold its answer.
    const coveredMs = Math.min(this.#path.bestMs ?? 100, 1000) + 250 + this.#options.sendIntervalMs;
    const window = this.#budget.perSecond * (coveredMs / 1000) + 4096;
    const bytes = Math.min(this.#budget.fill(nowMs), window - this.#sentBytes + this.#ackedBytes);
    if (!this.isStalled(nowMs)) return Math.min(bytes, this.#provenRoom);
    // Perhaps only the answers are held up. If not, few rounds make a small backlog.
    const isDue = nowMs - this.#dataSentAt > STALL_PAUSE * (nowMs - this.#answeredAt);
    // Before the first answer, the silence may just be a long path.
    return isDue && this.ackedIndex > 0 ? bytes : 0;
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
    this.#wasLimited ||= bytes >= this.#provenRoom;
    if (receipts) this.#dataSentAt = nowMs;
    return {
      index: ++this.sentIndex,
      sentAt: nowMs,
      bytes,
      endByte: (this.#sentBytes += bytes),
      arrivedBefore: this.#arrivedBytes,
      receipts,
      next: undefined,
      isSettled: false,
      testsPath: true,
    };
  }

  /**
   * Whether a packet that was just launched needs its answer at once: all else waits for it, or it
   * leads a large world, and so may be the last to find the path without a queue.
   */
  awaits({ index, bytes }: Flight): boolean {
    return this.#provenRoom <= 0 || (index === 1 && bytes > MAX_PACKET_BYTES / 2);
  }

  acknowledge({ index, bytes, endByte, next }: Flight): void {
    this.#arrivedBytes += bytes;
    this.ackedIndex = Math.max(this.ackedIndex, index);
    if (endByte <= this.#ackedBytes) return;
    this.#ackedBytes = endByte;
    this.waitingSince = next?.sentAt ?? Infinity;
  }

  /** The newest packet of an acknowledgement took this long, if the peer has said what it held. */
  answered(flight: Flight, roundTripMs: number | undefined, nowMs: number): void {
    this.#answeredAt = nowMs;
    if (roundTripMs === undefined) return;
    const dueMs = this.#path.bestMs! + this.#options.sendIntervalMs;
    this.#limit.measure(this.#arrivedBytes - flight.arrivedBefore, roundTripMs, dueMs);
  }

  adapt(report: PathReport): void {
    const perSecond = 1000 / report.durationMs;
    const usage = {
      allowed: this.#budget.perSecond,
      used: (this.#sentBytes - this.#sentBytesAtReport) * perSecond,
      arrived: (this.#arrivedBytes - this.#arrivedBytesAtReport) * perSecond,
      max: this.#options.maxSendBytesPerSecond,
      sendIntervalMs: this.#options.sendIntervalMs,
      wasLimited: this.#wasLimited,
      laneWasFull: this.laneWasFull,
    };
    this.#sentBytesAtReport = this.#sentBytes;
    this.#arrivedBytesAtReport = this.#arrivedBytes;
    this.laneWasFull = this.#wasLimited = false;
    this.#setBudget(nextBudget(usage, report));
    this.#cuts = isCongested(usage, report) ? this.#cuts + 1 : 0;
    const wasFree = usage.allowed >= usage.max && !usage.wasLimited;
    this.#limit.adapt(this.#cuts > 0, wasFree ? report.durationMs : 0);
    if (this.#cuts >= MAX_CUTS) this.#path.accept(report);
  }

  /** The lane is given up, so what is in flight on it fills nothing. */
  reset(): void {
    this.waitingSince = Infinity;
    this.#ackedBytes = this.#sentBytes;
    this.#limit.reset();
  }

  #setBudget(bytesPerSecond: number): void {
    this.#budget.perSecond = this.#options.stats.budgetBytesPerSecond = bytesPerSecond;
    this.#budget.burst = (bytesPerSecond * 2 * this.#options.sendIntervalMs) / 1000;
  }
}
