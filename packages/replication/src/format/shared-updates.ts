import type { BitWriter } from "@rask/protocol-codec";
import { writeEntity, writeId } from "./downlink.ts";
import type { EntityRecord } from "../world/entity-record.ts";
import { PLAYER_TYPE, type Schema } from "../definition/schema.ts";

/**
 * One frame's public changes to entities that peers already have, encoded once in a row. A view
 * that is up to date copies runs of it, and only writes the id at the start of each run itself.
 */
export class FrameUpdates {
  readonly records: EntityRecord[] = [];
  /** For each record, the player who must not get it from here, or 0. */
  readonly #skippedBy: number[] = [];
  /** For each record, where it starts after its id, and where it ends. */
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  readonly #bits: BitWriter;

  /** `bits` is valid for this frame only. `records` stays, for the repair of a loss. */
  constructor(bits: BitWriter) {
    this.#bits = bits;
    bits.reset();
  }

  get bitLength(): number {
    return this.#bits.bitLength;
  }

  /** Returns false if the owner needs more than the others, and so must be sent it by its queue. */
  add(schema: Schema, record: EntityRecord, mask: number): boolean {
    const { id, shape, owner = 0 } = record;
    const publicMask = mask & shape.publicMask;
    if (publicMask !== 0) {
      writeId(this.#bits, id, this.records.at(-1)?.id ?? 0);
      this.#starts.push(this.bitLength);
      writeEntity(this.#bits, schema, record, publicMask);
      this.#ends.push(this.bitLength);
      this.#skippedBy.push(publicMask !== mask || shape.index === PLAYER_TYPE ? owner : 0);
      this.records.push(record);
    }
    return publicMask === mask;
  }

  finish(): void {
    this.#bits.align();
  }

  /** The first index from `from` on that is meant for the player, or the length. */
  nextFor(player: number, from: number): number {
    while (from < this.records.length && this.#skippedBy[from] === player) from++;
    return from;
  }

  /** The end of the longest run from `from` that is meant for the player and fits `roomBits`. */
  runEnd(player: number, from: number, roomBits: number): number {
    const ends = this.#ends;
    const skippedBy = this.#skippedBy;
    const limit = this.#starts[from]! + roomBits;
    let end = from;
    while (end < ends.length && ends[end]! <= limit && skippedBy[end] !== player) end++;
    return end;
  }

  /** Copies a run, without the id of its first entity. */
  copy(writer: BitWriter, from: number, end: number): void {
    const start = this.#starts[from]!;
    writer.append(this.#bits, start, this.#ends[end - 1]! - start);
  }
}
