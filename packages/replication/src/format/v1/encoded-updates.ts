import type { BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import type { SharedUpdates } from "../shared-updates.ts";
import { writeEntity } from "../plain/entry-writing.ts";
import { writeId } from "./writing.ts";

/** Shared updates in a row, of which a packet copies whole runs. */
export class EncodedUpdates {
  readonly bitLength: number;
  readonly #bits: BitWriter;
  readonly #updates: SharedUpdates;
  /** For each update, where it starts after its id, and where it ends. */
  readonly #starts: number[];
  readonly #ends: number[];

  /** Encodes them at the end of `bits`. */
  constructor(schema: Schema, updates: SharedUpdates, bits: BitWriter) {
    const { entities, masks, base } = (this.#updates = updates);
    const start = (this.#bits = bits).bitLength;
    this.#starts = new Array<number>(entities.length);
    this.#ends = new Array<number>(entities.length);
    for (let at = 0, previousId = 0; at < entities.length; at++) {
      const entity = entities[at]!;
      writeId(bits, entity.id, previousId);
      this.#starts[at] = bits.bitLength;
      writeEntity(bits, schema, entity, masks[at]!, base);
      this.#ends[at] = bits.bitLength;
      previousId = entity.id;
    }
    bits.align();
    this.bitLength = bits.bitLength - start;
  }

  /** The end of the longest run from `from` up to `to` that is meant for the player and fits. */
  runEnd(player: number, from: number, to: number, roomBits: number): number {
    const ends = this.#ends;
    const { skippedBy } = this.#updates;
    const limit = this.#starts[from]! + roomBits;
    let end = from;
    while (end < to && ends[end]! <= limit && skippedBy[end] !== player) end++;
    return end;
  }

  /** Copies a run, without the id of its first entity. */
  copy(writer: BitWriter, from: number, end: number): void {
    const start = this.#starts[from]!;
    writer.append(this.#bits, start, this.#ends[end - 1]! - start);
  }
}
