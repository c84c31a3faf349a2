import type { TrackingOptions } from "./detector.ts";
import { checkInteger } from "./error.ts";
import { MASK_BITS } from "./header.ts";
import { MAX_LEAD } from "./sequence.ts";

export type Settings = Required<TrackingOptions>;

export function toSettings({
  ackWindow = 1024,
  reorderTolerance = 0,
  maxAckDelayMs = 25,
}: TrackingOptions): Settings {
  return {
    ackWindow: checkInteger("ackWindow", ackWindow, 1, MAX_LEAD),
    reorderTolerance: checkInteger("reorderTolerance", reorderTolerance, 0, MASK_BITS),
    maxAckDelayMs: checkInteger("maxAckDelayMs", maxAckDelayMs, 0, 3_600_000),
  };
}
