import type { PathReport } from "./path-estimate.ts";

/** A round trip that stays this far above its best means that a queue is building. */
const QUEUE_MS = 100;
/** One round of our own packets makes a shorter queue than this, unless it nearly fills the path. */
const OWN_QUEUE_INTERVALS = 0.75;
const LOSS_TO_SHRINK = 0.15;
/** A radio's 10% can pass for 15% by chance, but not for this much, which is cut for faster. */
const HEAVY_LOSS = 0.3;
const MIN_BYTES_PER_SECOND = 4096;
/** Less than this is not what fills a shared link. */
const SMALL_BYTES_PER_SECOND = 8192;

/** What a link has done since the last report. Rates are in bytes a second. */
export interface Usage {
  readonly allowed: number;
  readonly used: number;
  readonly arrived: number;
  readonly max: number;
  readonly sendIntervalMs: number;
  /** The flight limit was reached. */
  readonly wasLimited: boolean;
  /** Data had to wait for room in the lane. */
  readonly laneWasFull: boolean;
}

export function isCongested(usage: Usage, path: PathReport): boolean {
  if (path.queueMs > QUEUE_MS) return true;
  if (path.queueMs < OWN_QUEUE_INTERVALS * usage.sendIntervalMs) return false;
  // Left standing, a queue that the flight limit holds would in time pass for the path's best.
  const stands = usage.wasLimited && path.jitterMs < path.queueMs / 2;
  // A short queue overflows before it grows long, so there a loss is the sign.
  return (path.hasLoss || stands) && usage.used > SMALL_BYTES_PER_SECOND;
}

/** The bytes a second that a link may send next, after what its path has just shown. */
export function nextBudget(usage: Usage, path: PathReport): number {
  const { allowed, used, arrived, max } = usage;
  // One report may tell of a passing stall, so it is not trusted for more than half.
  const towards = (rate: number): number => Math.min(allowed, Math.max(rate, allowed / 2));
  let next = 1.15 * allowed + 512;
  if (isCongested(usage, path)) {
    // While more arrives than may leave, the last cut is still draining the queue.
    next = arrived > 1.1 * allowed ? allowed : 0.7 * towards(Math.min(used, arrived));
  } else if (path.hasLoss && path.lossRate > LOSS_TO_SHRINK && allowed > max / 8) {
    // Radio loses packets whatever the rate, so loss alone takes the budget only so far down.
    next = Math.max(max / 8, 0.8 * (path.lossRate > HEAVY_LOSS ? towards(used) : allowed));
  } else if (usage.laneWasFull) {
    next = towards(used);
  }
  return Math.round(Math.min(Math.max(next, MIN_BYTES_PER_SECOND), max));
}
