// What the state in a server's packet says, in any format: a tick, entities, and news of inputs.
import type { Shape } from "../definition/shape.ts";

/** Added to a mask: the entity is sent whole, as for a spawn. */
export const WHOLE = 1 << 30;
/** In place of a mask: the entity is gone. */
export const GONE = -1;
/** The size of every piece but a version's last. Four fit a packet. */
export const PIECE_BYTES = 248;

/** Makes a nested field's new value from the one that is held. Throws if it does not fit that. */
export type Patch = (old: unknown, heldRevision: number) => unknown;

export interface NestedChange {
  /** Undefined if no array in the field was spliced. */
  readonly revision: number | undefined;
  readonly patch: Patch;
}

export interface EntityUpdate {
  readonly id: number;
  readonly shape: Shape;
  readonly whole: boolean;
  readonly owner: number | undefined;
  /** Undefined for a despawn. A field is undefined if it was not sent, and else may be a `NestedChange`. */
  readonly values: unknown[] | undefined;
}

/** Says where a piece belongs, of a version of an entity that takes several packets. */
export interface PieceHead {
  readonly id: number;
  readonly shape: Shape;
  /** The same for all pieces of one version. */
  readonly transfer: number;
  readonly index: number;
  readonly count: number;
  /** The last input that this version includes. */
  readonly applied: number;
}

export interface Piece extends PieceHead {
  readonly bytes: Uint8Array;
  /** Reads the bytes of all pieces. */
  decode(bytes: Uint8Array): [tick: number, update: EntityUpdate];
}

/** Where a packet stands among all the state packets of one seat. */
export interface PacketMark {
  /** Counted from 0. */
  readonly index: number;
  readonly frame: number;
  readonly tick: number;
  /** The number of the last input that was applied, or 0. */
  readonly applied: number;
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
  readonly updates: readonly (EntityUpdate | Piece)[];
  readonly input: InputNews | undefined;
}
