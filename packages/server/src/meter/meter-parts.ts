import type { Clock } from "@rask/connection";
import type { Limits } from "../limits.ts";
import type { Logger } from "../logger.ts";

export interface MeterParts {
  readonly limits: Limits;
  readonly clock: Clock;
  readonly logger: Logger;
  /** The resources on offer: how many, and their bytes in all. */
  readonly resources: { readonly size: number; readonly bytes: number };
}
