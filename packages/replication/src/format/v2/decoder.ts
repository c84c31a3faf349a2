// Reads the second state format. docs/protocol.md describes it under "The second format".
import { BitReader, type BitWriter } from "@rask/protocol-codec";
import { malformed } from "../../definition/game-error.ts";
import type { Schema } from "../../definition/schema.ts";
import type { Downlink, EntityUpdate, Piece } from "../downlink.ts";
import type { StateDecoder, StateFormat } from "../state-format.ts";
import type { Uplink } from "../uplink.ts";
import { readEntry, readVersion } from "../plain/entry-reading.ts";
import { COUNT_ORDER, MAX_ORDER, readCode } from "./codes.ts";
import { HeldMarks, type ReadHead, readInputNews, usualAge } from "./head.ts";
import { HeldEntities } from "./held-entities.ts";
import { writeUplink } from "./uplink.ts";
import { MAX_AGE } from "./versions.ts";

export const v2Decoding: StateFormat<StateDecoder> = {
  name: "v2",
  create: (schema) => new Decoder(schema),
};

/** A line of a packet's table. With an `age` of 0 the group's entries are plain. */
type Line = readonly [age: number, span: number, count: number, order: number];

const FRAMES = 2 * MAX_AGE;

class Decoder implements StateDecoder {
  readonly #schema: Schema;
  readonly #marks: HeldMarks = new HeldMarks();
  readonly #entities: HeldEntities;
  /** The recent frames of which anything has come, each at its remainder. */
  readonly #frames: number[] = new Array<number>(FRAMES).fill(0);

  constructor(schema: Schema) {
    this.#schema = schema;
    this.#entities = new HeldEntities(schema);
  }

  canRead(reader: BitReader): boolean {
    const head = this.#marks.readHead(reader);
    return !!head && !!this.#readTable(reader, head);
  }

  read(reader: BitReader): Downlink {
    const head = this.#marks.readHead(reader) ?? malformed("baseline");
    const { frame, tick } = head;
    const updates: (EntityUpdate | Piece)[] = [];
    for (const line of this.#readTable(reader, head) ?? malformed("baseline")) {
      this.#readGroup(reader, frame, line, updates);
    }
    const input = this.#schema.input && readInputNews(reader, head);
    this.#marks.add(head, input?.applied ?? 0);
    this.#noteFrame(frame);
    return { tick, updates, input };
  }

  writeUplink(writer: BitWriter, uplink: Uplink, limitBits: number): number {
    return writeUplink(writer, this.#schema, uplink, limitBits);
  }

  /** Undefined if it names a frame that is not here. */
  #readTable(reader: BitReader, { frame, anchor }: ReadHead): Line[] | undefined {
    const lines: Line[] = [];
    while (reader.bool()) {
      const isUsual = reader.bool();
      const age = isUsual ? usualAge(frame, anchor) : readCode(reader, 1);
      const span = isUsual ? 1 : age && readCode(reader, 1);
      const [count, order] = [readCode(reader, COUNT_ORDER) + 1, readCode(reader, 0)];
      if (age + span > MAX_AGE || order > MAX_ORDER) malformed("group");
      if (age && !(this.#has(frame - age) && this.#has(frame - age - span))) return undefined;
      lines.push([age, span, count, order]);
    }
    return lines;
  }

  #readGroup(
    reader: BitReader,
    frame: number,
    [age, span, count, order]: Line,
    updates: (EntityUpdate | Piece)[],
  ): void {
    let id = readCode(reader, COUNT_ORDER);
    for (let at = 0; at < count; at++) {
      if (age === 0) {
        if (at > 0) id += readCode(reader, order);
        updates.push(this.#readPlain(reader, id, frame));
        continue;
      }
      if (at > 0) id += order > 0 ? readCode(reader, order) + 1 : 1;
      let isUsual = reader.bool();
      if (at > 0 && order === 0 && !isUsual && !reader.bool()) {
        id += readCode(reader, 0) + 1;
        isUsual = reader.bool();
      }
      updates.push(this.#entities.readPredicted(reader, id, frame, age, span, isUsual));
    }
  }

  #readPlain(reader: BitReader, id: number, frame: number): EntityUpdate | Piece {
    const entry = readEntry(reader, this.#schema, id);
    if (!("bytes" in entry)) {
      this.#entities.add(entry, frame);
      return entry;
    }
    const decode = (bytes: Uint8Array): [number, EntityUpdate] => {
      const whole = new BitReader(bytes);
      const itsFrame = whole.varUint();
      const version = readVersion(whole, this.#schema, entry.shape, id);
      this.#entities.add(version[1], itsFrame);
      this.#noteFrame(itsFrame);
      return version;
    };
    return { ...entry, decode };
  }

  #has(frame: number): boolean {
    return this.#frames[frame % FRAMES] === frame;
  }

  #noteFrame(frame: number): void {
    if (frame > this.#frames[frame % FRAMES]!) this.#frames[frame % FRAMES] = frame;
  }
}
