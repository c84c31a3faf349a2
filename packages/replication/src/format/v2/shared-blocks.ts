import { BitWriter } from "@rask/protocol-codec";
import type { SharedUpdates } from "../shared-updates.ts";
import { Batch } from "./batch.ts";
import type { Entries } from "./entries.ts";

/** A quarter of a packet: longer blocks would leave packets emptier, and shorter ones have more tables. */
const BLOCK_BITS = 2100;

/** Shared updates up to `end`, written as groups of their own. */
export interface Block {
  readonly end: number;
  readonly tableStart: number;
  readonly tableBits: number;
  readonly entriesStart: number;
  readonly entriesBits: number;
  /** The players who must not get all of it. */
  readonly skippedBy: ReadonlySet<number>;
}

/** Shared updates for the peers that have the same two frames. */
export interface Row {
  readonly base: number;
  readonly before: number;
  /** By the index of their first update. */
  readonly blocks: Map<number, Block>;
  bits: number;
}

/** Encodes a frame's shared updates in blocks that a packet copies whole. */
export class SharedBlocks {
  readonly bits: BitWriter = new BitWriter();
  readonly #entries: Entries;
  readonly #batch: Batch = new Batch();
  #rows: Map<SharedUpdates, Row[]> = new Map();

  constructor(entries: Entries) {
    this.#entries = entries;
  }

  clear(): void {
    this.bits.reset();
    // A cleared Map stays linked to its old table, which would carry each frame's rows into the old generation.
    if (this.#rows.size > 0) this.#rows = new Map();
  }

  rowOf(updates: SharedUpdates, base: number, before: number): Row {
    let rows = this.#rows.get(updates);
    if (!rows) this.#rows.set(updates, (rows = []));
    for (const row of rows) if (row.base === base && row.before === before) return row;
    const row: Row = { base, before, blocks: new Map(), bits: 0 };
    for (let from = 0; from < updates.entities.length;) {
      const block = this.#encode(updates, from, base, before);
      row.blocks.set(from, block);
      row.bits += block.tableBits + block.entriesBits;
      from = block.end;
    }
    this.bits.align();
    rows.push(row);
    return row;
  }

  #encode(updates: SharedUpdates, from: number, base: number, before: number): Block {
    const { bits } = this;
    const { entities, masks } = updates;
    const batch = this.#batch;
    const skippedBy = new Set<number>();
    let end = from;
    for (batch.clear(); end < entities.length; end++) {
      const entry = this.#entries.of(entities[end]!, masks[end]!, base, before);
      if (!batch.add(entry, end === from ? Infinity : BLOCK_BITS)) break;
      if (updates.skippedBy[end]) skippedBy.add(updates.skippedBy[end]!);
    }
    const tableStart = bits.bitLength;
    // Whoever takes a block of age 1 was sent the frame before, so that is its usual age.
    batch.writeTable(bits, this.#entries.frame, 1);
    const entriesStart = bits.bitLength;
    batch.writeEntries(bits, this.#entries.bits);
    const [tableBits, entriesBits] = [entriesStart - tableStart, bits.bitLength - entriesStart];
    return { end, tableStart, tableBits, entriesStart, entriesBits, skippedBy };
  }
}
