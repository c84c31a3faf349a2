// Writes the second state format. docs/protocol.md describes it under "The second format".
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import type { Frame, ReadonlyEntity } from "../../world/frame.ts";
import type { InputNews, PacketMark, PieceHead } from "../downlink.ts";
import type { SharedUpdates } from "../shared-updates.ts";
import type { EntryCost, PacketHead, StateEncoder, StateFormat } from "../state-format.ts";
import type { Uplink } from "../uplink.ts";
import { MAX_ENTRY_BITS } from "../plain/entry-writing.ts";
import { Batch } from "./batch.ts";
import { Entries, type Entry } from "./entries.ts";
import { usualAge, writeHead, writeInputNews } from "./head.ts";
import { type Block, SharedBlocks } from "./shared-blocks.ts";
import { readUplink } from "./uplink.ts";

/** The most that the end of the table and the news of inputs take. */
const END_BITS = 1 + 72 + 32 + 1;

export const v2Encoding: StateFormat<StateEncoder> = {
  name: "v2",
  create: (schema) => new Encoder(schema),
};

/** Collects a packet's entries, and writes them at its end, when their groups are known. */
class Encoder implements StateEncoder {
  readonly #schema: Schema;
  readonly #entries: Entries;
  readonly #shared: SharedBlocks;
  readonly #batch: Batch = new Batch();
  #blocks: Block[] = [];
  /** The entities that have pieces in this packet. */
  #inPieces: number[] | undefined;
  #writer!: BitWriter;
  /** What the head and the blocks leave for the batch. */
  #roomBits: number = 0;
  #tick: number = 0;
  #anchor: PacketMark | undefined;

  constructor(schema: Schema) {
    this.#schema = schema;
    this.#entries = new Entries(schema);
    this.#shared = new SharedBlocks(this.#entries);
  }

  startFrame(frame: Frame): void {
    this.#entries.startFrame(frame);
    this.#shared.clear();
  }

  bitsOf(updates: SharedUpdates): number {
    return this.#shared.rowOf(updates, updates.base, updates.base - 1).bits;
  }

  costOf(entity: ReadonlyEntity, mask: number, base: number, before: number): EntryCost {
    return this.#entries.costOf(entity, this.#entries.of(entity, mask, base, before));
  }

  begin(writer: BitWriter, limitBits: number, head: PacketHead): void {
    // An encoder that was made since the last commit has not been told of it.
    this.#entries.frame = head.mark.frame;
    this.#writer = writer;
    this.#tick = head.mark.tick;
    this.#anchor = writeHead(writer, head);
    this.#roomBits = limitBits - writer.bitLength - END_BITS;
    this.#batch.clear();
    if (this.#blocks.length > 0) this.#blocks = [];
    this.#inPieces = undefined;
  }

  add(entity: ReadonlyEntity, mask: number, base: number, before: number): boolean | Uint8Array {
    // A client puts pieces together after it has read their packet, so only the next can build on them.
    if (this.#inPieces?.includes(entity.id)) return false;
    const entry = this.#entries.of(entity, mask, base, before);
    if (entry.bits > MAX_ENTRY_BITS) return this.#entries.versionOf(entry, this.#tick);
    return this.#add(entry);
  }

  addPiece(head: PieceHead, bytes: Uint8Array): boolean {
    if (!this.#add(this.#entries.piece(head, bytes))) return false;
    (this.#inPieces ??= []).push(head.id);
    return true;
  }

  addShared(
    updates: SharedUpdates,
    player: number,
    from: number,
    base: number,
    before: number,
    end: number,
  ): number {
    const { entities, masks, skippedBy } = updates;
    const { blocks } = this.#shared.rowOf(updates, base, before);
    while (from < end) {
      const block = blocks.get(from);
      if (block && block.end <= end && !block.skippedBy.has(player)) {
        const bits = block.tableBits + block.entriesBits;
        if (this.#batch.maxBits + bits <= this.#roomBits) {
          this.#blocks.push(block);
          this.#roomBits -= bits;
          from = block.end;
          continue;
        }
        if (!this.#isEmpty) break;
      }
      const isSkipped = skippedBy[from] === player;
      if (!isSkipped && !this.#add(this.#entries.of(entities[from]!, masks[from]!, base, before)))
        break;
      from++;
    }
    return from;
  }

  end(input: InputNews | undefined): void {
    const writer = this.#writer;
    const { bits } = this.#shared;
    const { frame } = this.#entries;
    this.#batch.writeTable(writer, frame, usualAge(frame, this.#anchor));
    for (const block of this.#blocks) writer.append(bits, block.tableStart, block.tableBits);
    writer.bool(false);
    this.#batch.writeEntries(writer, this.#entries.bits);
    for (const block of this.#blocks) writer.append(bits, block.entriesStart, block.entriesBits);
    if (input) writeInputNews(writer, input, this.#tick, this.#anchor);
  }

  readUplink(reader: BitReader): Uplink {
    return readUplink(reader, this.#schema);
  }

  #add(entry: Entry): boolean {
    return this.#batch.add(entry, this.#isEmpty ? Infinity : this.#roomBits);
  }

  get #isEmpty(): boolean {
    return this.#batch.isEmpty && this.#blocks.length === 0;
  }
}
