import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../definition/schema.ts";
import type { ReadonlyEntity } from "../world/frame.ts";
import type { Downlink, InputNews, PieceHead } from "./downlink.ts";
import type { SharedUpdates } from "./shared-updates.ts";

/**
 * One way to put the server's state on the wire, which the ends of a session agree on by name. Each
 * end has only its own half, so a page carries no encoder.
 */
export interface StateFormat<Half extends StateEncoder | StateDecoder> {
  readonly name: string;
  create(schema: Schema): Half;
}

/**
 * Serves all the peers of one world that use its format, so it can encode once what several need.
 * A packet's state is `begin`, any number of `add`, `addPiece` and `addShared`, and `end`.
 */
export interface StateEncoder {
  /** What was encoded before is out of date. */
  startFrame(): void;
  /** What all of these take to send. */
  bitsOf(updates: SharedUpdates): number;

  begin(writer: BitWriter, limitBits: number, tick: number): void;
  /**
   * Writes the fields of `mask` for a peer that has frame `base`. False if they do not fit; the first
   * entry always does. If they fit no packet, it returns the bytes to send in pieces.
   */
  add(entity: ReadonlyEntity, mask: number, base: number): boolean | Uint8Array;
  addPiece(head: PieceHead, bytes: Uint8Array): boolean;
  /** Writes those for this player that fit, starting at `from`. Returns the first that is left. */
  addShared(updates: SharedUpdates, player: number, from: number): number;
  /** `input` is there if the game has inputs. */
  end(input: InputNews | undefined): void;
}

export interface StateDecoder {
  /** Throws `BAD_MESSAGE` if the state is malformed. */
  read(reader: BitReader): Downlink;
}
