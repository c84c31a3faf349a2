import { BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import type { SharedUpdates } from "../shared-updates.ts";
import { writeEntity, writeId } from "./writing.ts";

/** A frame's shared updates in a row, of which a packet copies whole runs. */
export class EncodedUpdates {
  readonly #schema: Schema;
  readonly #bits: BitWriter = new BitWriter();
  #updates: SharedUpdates | undefined;
  /** For each update, where it starts after its id, and where it ends. */
  #starts: number[] = [];
  #ends: number[] = [];

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  get bitLength(): number {
    return this.#bits.bitLength;
  }

  /** Encodes them, unless it holds them already. */
  of(updates: SharedUpdates): this {
    if (updates !== this.#updates) this.#encode(updates);
    return this;
  }

  /** The end of the longest run from `from` that is meant for the player and fits `roomBits`. */
  runEnd(player: number, from: number, roomBits: number): number {
    const ends = this.#ends;
    const { skippedBy } = this.#updates!;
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

  #encode(updates: SharedUpdates): void {
    const { entities, masks, base } = (this.#updates = updates);
    const bits = this.#bits;
    this.#starts = new Array<number>(entities.length);
    this.#ends = new Array<number>(entities.length);
    bits.reset();
    for (let at = 0, previousId = 0; at < entities.length; at++) {
      const entity = entities[at]!;
      writeId(bits, entity.id, previousId);
      this.#starts[at] = bits.bitLength;
      writeEntity(bits, this.#schema, entity, masks[at]!, base);
      this.#ends[at] = bits.bitLength;
      previousId = entity.id;
    }
    bits.align();
  }
}
