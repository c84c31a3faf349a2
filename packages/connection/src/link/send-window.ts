import type { LinkStats } from "./link-stats.ts";
import { TokenBucket } from "../token-bucket.ts";

/** A tracked packet, as the window sees it. */
export interface Flight {
  /** Counted from 1. */
  readonly index: number;
  readonly sentAt: number;
  /** The bytes sent on this link up to the packet's end. */
  readonly endByte: number;
  /** When the packet after it was sent. */
  nextSentAt: number;
  /** A copy went after it, so its verdict does not tell what the path loses. The copy's does. */
  isCopied: boolean;
}

export interface WindowOptions {
  readonly stats: LinkStats;
  readonly maxSendBytesPerSecond: number;
  /** With this many packets beyond the newest acknowledgement, only probes are sent. */
  readonly maxUnacked: number;
  readonly sendIntervalMs: number;
}

/** With no acknowledgement for this long beyond the round trip, the path has stalled. */
const STALL_MS = 500;
/** A round trip that stays this far above its best means that a queue is building. */
const QUEUE_MS = 100;
/** The best round trip is forgotten after twice this, in case the route has changed. */
const BEST_ROUND_TRIP_MS = 10_000;
const LOSS_TO_SHRINK = 0.15;
const MIN_BYTES_PER_SECOND = 4096;

/**
 * How much may be sent: a byte budget that follows the state of the path, and a window that only
 * acknowledgements move. A timeout frees nothing, or false losses would refill a stalled socket.
 */
export class SendWindow {
  /** When the oldest packet beyond the newest acknowledgement was sent, or Infinity. */
  waitingSince: number = Infinity;
  /** The index of the newest packet that was sent, and of the newest that was acknowledged. */
  sentIndex: number = 0;
  ackedIndex: number = 0;
  readonly #maxUnacked: number;
  readonly #stats: LinkStats;
  readonly #budget: TokenBucket;
  readonly #maxSendBytesPerSecond: number;
  readonly #intervalMs: number;
  #sentBytes: number = 0;
  #ackedBytes: number = 0;
  #newest: Flight | undefined;
  #measured: boolean = false;
  /** The least round trip of this period, of this long period, and of the one before. */
  #least: number = Infinity;
  #best: number = Infinity;
  #bestBefore: number = Infinity;
  #bestSince: number;
  #periodStart: number;
  #periodStartByte: number = 0;

  constructor(
    { stats, maxSendBytesPerSecond, maxUnacked, sendIntervalMs }: WindowOptions,
    nowMs: number,
  ) {
    this.#maxUnacked = maxUnacked;
    this.#stats = stats;
    this.#maxSendBytesPerSecond = maxSendBytesPerSecond;
    this.#intervalMs = sendIntervalMs;
    this.#budget = new TokenBucket(0, Infinity, nowMs);
    this.#bestSince = this.#periodStart = nowMs;
    this.#setRate(maxSendBytesPerSecond);
  }

  get isFull(): boolean {
    return this.sentIndex - this.ackedIndex >= this.#maxUnacked;
  }

  isStalled(nowMs: number): boolean {
    return nowMs - this.waitingSince > this.#stats.roundTripMs + STALL_MS;
  }

  /** The bytes that may be sent now. A packet may be started while this is above 0. */
  allowance(nowMs: number): number {
    if (this.isFull || this.isStalled(nowMs)) return 0;
    const best = this.#measured ? Math.min(this.#best, this.#bestBefore, 1000) : 100;
    // Beyond the round trip, the window covers the time that the peer may hold its answer.
    const window = this.#budget.perSecond * ((best + 250 + this.#intervalMs) / 1000) + 4096;
    return Math.min(this.#budget.fill(nowMs), window - this.#sentBytes + this.#ackedBytes);
  }

  /** Whether the path shows no congestion, and has room that new data will not need. */
  hasSurplus(nowMs: number): boolean {
    return (
      this.#budget.perSecond >= Math.floor(this.#maxSendBytesPerSecond) &&
      this.#budget.isMostlyFull(nowMs) &&
      this.sentIndex - this.ackedIndex < this.#maxUnacked / 2 &&
      this.allowance(nowMs) > 0
    );
  }

  /** Counts a tracked packet, and returns its `endByte`. */
  spend(bytes: number): number {
    this.#budget.tokens -= bytes;
    return (this.#sentBytes += bytes);
  }

  sent(flight: Flight): void {
    if (this.#newest) this.#newest.nextSentAt = flight.sentAt;
    this.#newest = flight;
    this.sentIndex = flight.index;
    this.waitingSince = Math.min(this.waitingSince, flight.sentAt);
  }

  settle(flight: Flight, arrived: boolean): void {
    if (!flight.isCopied) this.#count(arrived);
    if (arrived) this.ackedIndex = Math.max(this.ackedIndex, flight.index);
    if (!arrived || flight.endByte <= this.#ackedBytes) return;
    this.#ackedBytes = flight.endByte;
    this.waitingSince = flight.nextSentAt;
  }

  measure(roundTripMs: number, nowMs: number): void {
    const stats = this.#stats;
    const error = roundTripMs - stats.roundTripMs;
    stats.roundTripMs += this.#measured ? error / 8 : error;
    stats.jitterMs = this.#measured ? stats.jitterMs + (Math.abs(error) - stats.jitterMs) / 8 : 0;
    this.#measured = true;
    this.#least = Math.min(this.#least, roundTripMs);
    this.#best = Math.min(this.#best, roundTripMs);
    if (nowMs - this.#periodStart > Math.max(200, stats.roundTripMs)) this.#adapt(nowMs);
  }

  /** The path has changed, so nothing that is known of the old one holds. */
  reset(): void {
    this.#measured = false;
    this.#least = this.#best = this.#bestBefore = this.waitingSince = Infinity;
    this.#ackedBytes = this.#sentBytes;
  }

  #count(arrived: boolean): void {
    const stats = this.#stats;
    stats[arrived ? "packetsArrived" : "packetsLost"]++;
    // Without the floor, a clean link would decay into subnormal numbers, which are slow.
    if (!arrived || stats.lossRate > 1e-4) stats.lossRate += (+!arrived - stats.lossRate) / 64;
    else stats.lossRate = 0;
  }

  #adapt(nowMs: number): void {
    const max = this.#maxSendBytesPerSecond;
    const rate = this.#budget.perSecond;
    const used = ((this.#sentBytes - this.#periodStartByte) * 1000) / (nowMs - this.#periodStart);
    if (this.#least > Math.min(this.#best, this.#bestBefore) + QUEUE_MS) {
      this.#setRate(Math.max(MIN_BYTES_PER_SECOND, 0.7 * Math.min(rate, Math.max(used, rate / 2))));
    } else if (this.#stats.lossRate > LOSS_TO_SHRINK && rate > max / 8) {
      // Radio loses packets whatever the rate, so loss alone takes the budget only so far down.
      this.#setRate(Math.max(max / 8, 0.8 * rate));
    } else {
      this.#setRate(1.15 * rate + 512);
    }
    this.#least = Infinity;
    this.#periodStart = nowMs;
    this.#periodStartByte = this.#sentBytes;
    if (nowMs - this.#bestSince < BEST_ROUND_TRIP_MS) return;
    this.#bestBefore = this.#best;
    this.#best = Infinity;
    this.#bestSince = nowMs;
  }

  #setRate(bytesPerSecond: number): void {
    const budget = this.#budget;
    budget.perSecond = Math.round(Math.min(bytesPerSecond, this.#maxSendBytesPerSecond));
    budget.burst = (budget.perSecond * 2 * this.#intervalMs) / 1000;
    this.#stats.budgetBytesPerSecond = budget.perSecond;
  }
}
