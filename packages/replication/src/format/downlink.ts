// What the state in a server's packet says, in any format: a tick, entities, and news of inputs.
import type { Shape } from "../definition/shape.ts";

/** Added to a mask: the entity is sent whole, as for a spawn. */
export const WHOLE = 1 << 30;
/** In place of a mask: the entity is gone. */
export const GONE = -1;

export interface EntityUpdate {
  readonly id: number;
  readonly shape: Shape;
  readonly whole: boolean;
  readonly owner: number | undefined;
  /** Undefined for a despawn. Fields that were not sent are undefined. */
  readonly values: unknown[] | undefined;
}

export interface InputNews {
  /** The number of the last input that was applied. */
  readonly applied: number;
  /** How many more inputs wait at the server than it needs. Negative if it runs dry. */
  readonly surplus: number;
  /** With this packet the player has the newest values of all its own entities. */
  readonly ownAreCurrent: boolean;
}

export interface Downlink {
  readonly tick: number;
  readonly updates: readonly EntityUpdate[];
  readonly input: InputNews | undefined;
}
