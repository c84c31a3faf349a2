import type { BitReader, BitWriter } from "@rask/protocol-codec";
import { exposed, fieldCodec, type FieldCodec } from "./field-codec.ts";
import type { FieldSpec } from "./field.ts";
import { GameError } from "./game-error.ts";
import type { FieldSet } from "./game.ts";

/** Values by field name, as game code holds them. */
export type Fields = Record<string, unknown>;

export interface ShapeField {
  readonly name: string;
  readonly spec: FieldSpec;
  readonly codec: FieldCodec;
  /** The bit of the change mask that stands for this field. */
  readonly flag: number;
}

/** A mask stays a small integer. In a wider shape, the last fields share a flag. */
const MAX_FLAGS = 30;
const EVERY_FLAG = 2 ** MAX_FLAGS - 1;

/** Sorted, so that the order in which a definition lists things does not matter. */
export function sortedEntries<Value>(set: Readonly<Record<string, Value>> = {}): [string, Value][] {
  return Object.entries(set).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A field may be named like a method that every object has, such as `constructor`. */
function ownValue(given: object, name: string): unknown {
  const value = (given as Fields)[name];
  return typeof value === "function" && !Object.hasOwn(given, name) ? undefined : value;
}

/** The fields of one kind of thing. Its values are kept as an array, in the order of `fields`. */
export class Shape {
  readonly name: string;
  /** Its number on the wire, among the entity types or among the events. */
  readonly index: number;
  readonly fields: readonly ShapeField[];
  readonly flagCount: number;
  readonly maxBits: number = 0;
  readonly publicMask: number = 0;
  /** Where the hidden count of teleports is among the values, or -1. */
  readonly jumps: number;

  constructor(name: string, set?: FieldSet, index: number = 0) {
    const entries = sortedEntries(set);
    const firstShared = entries.length > MAX_FLAGS ? MAX_FLAGS - 2 : MAX_FLAGS;
    this.name = name;
    this.index = index;
    this.fields = entries.map(([key, spec], at) => ({
      name: key,
      spec,
      codec: fieldCodec(`${name}.${key}`, spec),
      flag: at < firstShared ? at : firstShared + (spec.private ? 1 : 0),
    }));
    this.flagCount = Math.min(entries.length, MAX_FLAGS);
    this.jumps = this.indexOf("$jumps");
    for (const { spec, codec, flag } of this.fields) {
      this.maxBits += codec.maxBits;
      if (!spec.private) this.publicMask |= 1 << flag;
    }
  }

  indexOf(name: string): number {
    return this.fields.findIndex((field) => field.name === name);
  }

  /** Checks and rounds every field. Unless all are required, a missing one has its initial value. */
  store(given: unknown, required: boolean): unknown[] {
    if (typeof given !== "object" || !given) {
      throw new GameError("BAD_VALUE", `${this.name} must be an object.`);
    }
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

  write(writer: BitWriter, values: readonly unknown[], mask: number = EVERY_FLAG): void {
    for (let at = 0; at < values.length; at++) {
      const { codec, flag } = this.fields[at]!;
      if (mask & (1 << flag)) codec.write(writer, values[at]);
    }
  }

  /** Fields outside the mask come back as undefined. */
  read(reader: BitReader, mask: number = EVERY_FLAG): unknown[] {
    const { fields } = this;
    const values = new Array<unknown>(fields.length);
    for (let at = 0; at < fields.length; at++) {
      const { codec, flag } = fields[at]!;
      values[at] = mask & (1 << flag) ? codec.read(reader) : undefined;
    }
    return values;
  }

  /** The values a share of the way between two moments. Nothing slides across a teleport. */
  blend(from: readonly unknown[], to: readonly unknown[], share: number): unknown[] {
    const smooth = from[this.jumps] === to[this.jumps];
    return this.fields.map(({ codec }, at) =>
      smooth && codec.difference && from[at] !== undefined && to[at] !== undefined
        ? (from[at] as number) + codec.difference(from[at], to[at]) * share
        : from[at],
    );
  }
}
