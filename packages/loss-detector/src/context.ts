import type { TrackingOptions } from "./detector.ts";
import { checkInteger, LossDetectorError } from "./error.ts";
import { MASK_BITS } from "./header.ts";
import { MAX_LEAD } from "./sequence.ts";

/**
 * What all windows of one detector share. Times are kept here and not passed around, because a
 * fraction that crosses a call is boxed, which would be an allocation for each packet.
 */
export interface Context extends Readonly<Required<TrackingOptions>> {
  /** NaN without a clock, so that no deadline compares as reached. */
  nowMs: number;
  /** No packet times out before this, which spares most walks over the peers. */
  quietUntilMs: number;
}

export function createContext({
  ackWindow = 1024,
  reorderTolerance = 0,
  maxAckDelayMs = 25,
}: TrackingOptions): Context {
  return {
    ackWindow: checkInteger("ackWindow", ackWindow, 1, MAX_LEAD),
    reorderTolerance: checkInteger("reorderTolerance", reorderTolerance, 0, MASK_BITS),
    maxAckDelayMs: checkInteger("maxAckDelayMs", maxAckDelayMs, 0, 3_600_000),
    nowMs: NaN,
    quietUntilMs: -Infinity,
  };
}

export function setTime(context: Context, nowMs: number): void {
  if (!Number.isFinite(nowMs)) {
    throw new LossDetectorError("INVALID_TIME", `The time must be a finite number: ${nowMs}`);
  }
  if (!(nowMs < context.nowMs)) context.nowMs = nowMs;
}
