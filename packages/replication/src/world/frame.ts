// All that the rest of the package may know of a world. None of it can change anything.
import type { Schema } from "../definition/schema.ts";
import type { Shape } from "../definition/shape.ts";

export interface ReadonlyEntity {
  readonly id: number;
  /** A small number that no other living entity has, for tables that are kept beside the world. */
  readonly slot: number;
  readonly shape: Shape;
  readonly values: readonly unknown[];
  readonly owner: number | undefined;
  readonly alive: boolean;
  readonly priority: number;
  /** The number of the frame in which it last changed. */
  readonly lastChangedIn: number;
  /** The frame of its spawn or last change of owner. Who has nothing as new needs all of it. */
  readonly wholeSince: number;
  /** The mask of the fields that changed after a frame. */
  changedSince(frame: number): number;
}

/** One commit of a world. Its entities hold the frame's values until game code runs again. */
export interface Frame {
  /** Counted from 1. */
  readonly number: number;
  readonly tick: number;
  /** What was spawned, changed or despawned since the frame before, in order of id. */
  readonly changed: readonly ReadonlyEntity[];
}

export interface ReadonlyWorld {
  readonly schema: Schema;
  /** All that is alive, the built-in entities too. */
  readonly records: ReadonlySet<ReadonlyEntity>;
  /** One of the game's entities. */
  byId(id: number): ReadonlyEntity | undefined;
  ownedBy(player: number): Iterable<ReadonlyEntity>;
}
