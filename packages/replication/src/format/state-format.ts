import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../definition/schema.ts";
import type { Frame, ReadonlyEntity } from "../world/frame.ts";
import type { Downlink, InputNews, PacketMark, PieceHead } from "./downlink.ts";
import type { SharedUpdates } from "./shared-updates.ts";
import type { Uplink } from "./uplink.ts";

/**
 * One way to put state on the wire, which the ends of a session agree on by name. Each end has only
 * its own half, so a page carries no encoder.
 */
export interface StateFormat<Half extends StateEncoder | StateDecoder> {
  readonly name: string;
  create(schema: Schema): Half;
}

/** A packet that is about to be written, and what a peer that reads it has of the earlier ones. */
export interface PacketHead {
  readonly mark: PacketMark;
  /** The newest packet that it may build on. */
  readonly anchor: PacketMark | undefined;
  /** How many packets in a row, up to the anchor, it builds on. */
  readonly run: number;
  /** The index of the peer's newest packet is at least this, which may be -1. */
  readonly heldIndex: number;
}

/** What one entity takes in a packet, without its id. */
export interface EntryCost {
  readonly bits: number;
  /** Of those, the values', in the order of the shape's fields. */
  readonly fieldBits: readonly number[];
}

/**
 * The server's half. It serves all the peers of one world that use its format, so it can encode once
 * what several need. A packet's state is `begin`, any number of `add`, `addPiece` and
 * `addShared`, and `end`. A frame may have several sets of shared updates.
 *
 * A peer has the values of frame `base`, and of an earlier frame `before` unless that is 0.
 */
export interface StateEncoder {
  /** What was encoded before is out of date. */
  startFrame(frame: Frame): void;
  /** What all of these take to send. */
  bitsOf(updates: SharedUpdates): number;
  /** For a profile: the cost of what `add` or `addShared` has just taken. */
  costOf(entity: ReadonlyEntity, mask: number, base: number, before: number): EntryCost;

  begin(writer: BitWriter, limitBits: number, head: PacketHead): void;
  /**
   * Writes the fields of `mask`. False if they do not fit; the first entry always does. If they fit no
   * packet, it returns the bytes to send in pieces.
   */
  add(entity: ReadonlyEntity, mask: number, base: number, before: number): boolean | Uint8Array;
  addPiece(head: PieceHead, bytes: Uint8Array): boolean;
  /** Writes those for this player that fit, from `from` up to `end`. Returns the first that is left. */
  addShared(
    updates: SharedUpdates,
    player: number,
    from: number,
    base: number,
    before: number,
    end: number,
  ): number;
  /** `input` is there if the game has inputs. */
  end(input: InputNews | undefined): void;

  readUplink(reader: BitReader): Uplink;
}

/** The client's half. It may remember what it has read, so it lasts as long as the seat. */
export interface StateDecoder {
  /** False if the state builds on something that has not come here. It changes nothing. */
  canRead?(reader: BitReader): boolean;
  /** Throws `BAD_MESSAGE` if the state is malformed. What it returns must be applied. */
  read(reader: BitReader): Downlink;

  /** Writes the state and the first inputs that fit, and returns how many did. */
  writeUplink(writer: BitWriter, uplink: Uplink, limitBits: number): number;
}
