import type { BitReader, BitWriter } from "@rask/protocol-codec";
import { codecOf } from "./codec-of.ts";
import type { FieldCodec, Warn } from "./field-codec.ts";
import type { FieldSet, FieldSpec } from "./field.ts";
import { badValue } from "./game-error.ts";
import { exposed, type Fields, mix, ownValue, sortedEntries } from "./values.ts";

export interface ShapeField {
  readonly name: string;
  readonly spec: FieldSpec;
  readonly codec: FieldCodec;
  /** The bit of the change mask that stands for this field. */
  readonly flag: number;
}

/** What a packet's 1,100 bytes leave for the fields of an entity or an input, after the longest headers. */
export const PACKET_FIELD_BYTES = 1024;

/** A mask stays a small integer. In a wider shape, the last fields share a flag for each audience. */
const MAX_FLAGS = 30;

/** The fields of one kind of thing. Its values are kept as an array, in the order of `fields`. */
export class Shape {
  readonly name: string;
  /** Its number on the wire, among the entity types, the events or the requests. */
  readonly index: number;
  readonly fields: readonly ShapeField[];
  readonly flagCount: number;
  readonly maxBits: number = 0;
  readonly publicMask: number = 0;
  /** The fields for the owner and the entity's group. */
  readonly groupMask: number = 0;
  /** The fields that have parts. */
  readonly nestedMask: number = 0;
  /** It has nested fields or JSON. */
  readonly hasParts: boolean;
  /** Where the hidden count of teleports is among the values, or -1. */
  readonly jumps: number;
  /** How a client's own definition of it compares with the server's, from which this is made. */
  readonly fit: "same" | "adapted" | "unknown" = "same";

  constructor(name: string, set?: FieldSet, index: number = 0, warn?: Warn) {
    const entries = sortedEntries(set);
    const audiences = entries.some(([, spec]) => spec.groupOnly) ? 3 : 2;
    const firstShared = entries.length > MAX_FLAGS ? MAX_FLAGS - audiences : MAX_FLAGS;
    this.name = name;
    this.index = index;
    this.fields = entries.map(([key, spec], at) => ({
      name: key,
      spec,
      codec: codecOf(`${name}.${key}`, spec, warn),
      flag: at < firstShared ? at : firstShared + (spec.groupOnly ? 2 : spec.private ? 1 : 0),
    }));
    this.flagCount = Math.min(entries.length, MAX_FLAGS);
    this.hasParts = this.fields.some(({ spec, codec }) => codec.nesting || spec.kind === "json");
    this.jumps = this.indexOf("$jumps");
    for (const { spec, codec, flag } of this.fields) {
      this.maxBits += codec.maxBits;
      if (spec.groupOnly) this.groupMask |= 1 << flag;
      else if (!spec.private) this.publicMask |= 1 << flag;
      if (codec.nesting) this.nestedMask |= 1 << flag;
    }
  }

  indexOf(name: string): number {
    return this.fields.findIndex((field) => field.name === name);
  }

  /** Checks and rounds every field. Unless all are required, a missing one has its initial value. */
  store(given: unknown, required: boolean): unknown[] {
    if (typeof given !== "object" || !given) badValue(this.name, "an object");
    return this.fields.map(({ name, codec }) => {
      const value = ownValue(given, name);
      return value === undefined && !required ? codec.initial : codec.store(value);
    });
  }

  toFields(values: readonly unknown[]): Fields {
    const fields: Fields = {};
    this.fields.forEach(({ name }, at) => {
      if (at !== this.jumps) fields[name] = exposed(values[at]);
    });
    return fields;
  }

  write(writer: BitWriter, values: readonly unknown[]): void {
    for (let at = 0; at < values.length; at++) this.fields[at]!.codec.write(writer, values[at]);
  }

  read(reader: BitReader): unknown[] {
    return this.fields.map(({ codec }) => codec.read(reader));
  }

  /** The values a share of the way between two moments. Nothing slides across a teleport. */
  blend(from: readonly unknown[], to: readonly unknown[], share: number): unknown[] {
    const part = from[this.jumps] === to[this.jumps] ? share : 0;
    const slide = (codec: FieldCodec, start: number, end: number = start): number =>
      start + codec.difference!(start, end) * part;
    return this.fields.map(({ codec }, at) => mix(codec, from[at], to[at], slide));
  }
}
