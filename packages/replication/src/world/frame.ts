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
  readonly group: string | undefined;
  readonly alive: boolean;
  readonly priority: number;
  /** The number of the frame in which it last changed. */
  readonly lastChangedIn: number;
  /** The frame of its spawn or last change of owner or group. Who has nothing as new needs all of it. */
  readonly wholeSince: number;
  /** The mask of the fields that changed after a frame. */
  changedSince(frame: number): number;
  /** For the index of a nested field. */
  nested(index: number): ReadonlyNested;
}

/** A nested field of one entity. */
export interface ReadonlyNested {
  /** Undefined while it holds null or a value without parts. */
  readonly node: ReadonlyNode | undefined;
  /** The frame in which any array in it was last spliced. */
  readonly revisedIn: number;
  /** A number that is higher for every later splice, so that a peer can skip those that it has. */
  readRevision(): number;
}

/** A struct, an array or a map, which can say how it has changed. */
export interface ReadonlyNode {
  /** Who has nothing as new needs all of it. */
  readonly wholeSince: number;
  /** The parts that changed after a frame, by their present keys, in order. */
  changesSince(frame: number): readonly PartChange[];
  /** For an array, how items came and went after a frame, oldest first. */
  splicesSince?(frame: number): readonly Splice[];
}

export interface PartChange {
  /** A member's number, an index, or a map's key. */
  readonly key: unknown;
  /** Undefined for a key that was deleted. */
  readonly value: unknown;
  readonly node: ReadonlyNode | undefined;
  /** The key was put at the end of its map. */
  readonly isAdded: boolean;
}

export interface Splice {
  readonly frame: number;
  readonly revision: number;
  readonly index: number;
  readonly removed: number;
  readonly added: number;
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
