import type { PathReport } from "./path-estimate.ts";

/** A round trip that stays this far above its best means that a queue is building. */
const QUEUE_MS = 100;
const LOSS_TO_SHRINK = 0.15;
const MIN_BYTES_PER_SECOND = 4096;

/** In bytes a second. */
export interface Rates {
  readonly allowed: number;
  readonly used: number;
  readonly max: number;
}

/** The bytes a second that a link may send next, after what its path has just shown. */
export function nextBudget({ allowed, used, max }: Rates, path: PathReport): number {
  let next = 1.15 * allowed + 512;
  if (path.queueMs > QUEUE_MS) {
    next = Math.max(MIN_BYTES_PER_SECOND, 0.7 * Math.min(allowed, Math.max(used, allowed / 2)));
  } else if (path.lossRate > LOSS_TO_SHRINK && allowed > max / 8) {
    // Radio loses packets whatever the rate, so loss alone takes the budget only so far down.
    next = Math.max(max / 8, 0.8 * allowed);
  }
  return Math.round(Math.min(next, max));
}
