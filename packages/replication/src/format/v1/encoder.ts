import { type BitReader, BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import type { ReadonlyEntity } from "../../world/frame.ts";
import type { InputNews, PieceHead } from "../downlink.ts";
import { fieldBitsOf, MAX_ENTRY_BITS, writePiece } from "../plain/entry-writing.ts";
import type { SharedUpdates } from "../shared-updates.ts";
import type { EntryCost, PacketHead, StateEncoder, StateFormat } from "../state-format.ts";
import type { Uplink } from "../uplink.ts";
import { EncodedEntities } from "./encoded-entities.ts";
import { EncodedUpdates } from "./encoded-updates.ts";
import { readUplink } from "./uplink.ts";
import { FRAMING_BITS, writeId, writeInputNews } from "./writing.ts";

const PIECE_HEADER_BITS = 192;

export const v1Encoding: StateFormat<StateEncoder> = {
  name: "v1",
  create: (schema) => new Encoder(schema),
};

/** Builds each packet from copies of bits that are encoded once a frame. Only ids are written anew. */
class Encoder implements StateEncoder {
  readonly #schema: Schema;
  readonly #entities: EncodedEntities;
  readonly #updateBits: BitWriter = new BitWriter();
  #updates: Map<SharedUpdates, EncodedUpdates> = new Map();
  #writer!: BitWriter;
  #limitBits: number = 0;
  #tick: number = 0;
  /** Of the entity that was written last in this packet, or -1. */
  #previousId: number = -1;

  constructor(schema: Schema) {
    this.#schema = schema;
    this.#entities = new EncodedEntities(schema);
  }

  startFrame(): void {
    this.#entities.clear();
    this.#updateBits.reset();
    if (this.#updates.size > 0) this.#updates = new Map();
  }

  bitsOf(updates: SharedUpdates): number {
    return this.#encoded(updates).bitLength;
  }

  costOf(entity: ReadonlyEntity, mask: number, base: number): EntryCost {
    const { bits } = this.#entities.placeOf(entity, mask, base);
    return { bits, fieldBits: fieldBitsOf(entity, mask, base) };
  }

  begin(writer: BitWriter, limitBits: number, { mark: { tick } }: PacketHead): void {
    this.#writer = writer;
    this.#limitBits = limitBits;
    this.#tick = tick;
    this.#previousId = -1;
    writer.varUint(tick);
  }

  add(entity: ReadonlyEntity, mask: number, base: number): boolean | Uint8Array {
    const place = this.#entities.placeOf(entity, mask, base);
    if (place.bits > MAX_ENTRY_BITS) return this.#entities.versionAt(place, this.#tick);
    if (!this.#startEntry(entity.id, place.bits)) return false;
    this.#writer.append(this.#entities.bits, place.start, place.bits);
    return true;
  }

  addPiece(head: PieceHead, bytes: Uint8Array): boolean {
    if (!this.#startEntry(head.id, PIECE_HEADER_BITS + 8 * bytes.length)) return false;
    writePiece(this.#writer, this.#schema, head, bytes);
    return true;
  }

  addShared(
    updates: SharedUpdates,
    player: number,
    from: number,
    _base: number,
    _before: number,
    end: number,
  ): number {
    const { entities } = updates;
    const encoded = this.#encoded(updates);
    while ((from = updates.nextFor(player, from)) < end) {
      const fitting = encoded.runEnd(player, from, end, this.#roomBits);
      if (fitting === from && this.#previousId >= 0) break;
      const runEnd = Math.max(fitting, from + 1);
      writeId(this.#writer, entities[from]!.id, Math.max(0, this.#previousId));
      encoded.copy(this.#writer, from, runEnd);
      this.#previousId = entities[runEnd - 1]!.id;
      from = runEnd;
    }
    return from;
  }

  end(input: InputNews | undefined): void {
    this.#writer.bool(false);
    if (input) writeInputNews(this.#writer, input);
  }

  readUplink(reader: BitReader): Uplink {
    return readUplink(reader, this.#schema);
  }

  #encoded(updates: SharedUpdates): EncodedUpdates {
    let encoded = this.#updates.get(updates);
    if (!encoded) {
      encoded = new EncodedUpdates(this.#schema, updates, this.#updateBits);
      this.#updates.set(updates, encoded);
    }
    return encoded;
  }

  #startEntry(id: number, bits: number): boolean {
    if (this.#previousId >= 0 && bits > this.#roomBits) return false;
    writeId(this.#writer, id, Math.max(0, this.#previousId));
    this.#previousId = id;
    return true;
  }

  get #roomBits(): number {
    return this.#limitBits - this.#writer.bitLength - FRAMING_BITS;
  }
}
