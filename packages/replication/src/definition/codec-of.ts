// The codecs of fields that have parts, each built from the codecs of those.
import { bitsFor, type FieldCodec, type Warn } from "./field-codec.ts";
import type { FieldSpec } from "./field.ts";
import { badValue, malformed, withKey } from "./game-error.ts";
import { scalarCodec } from "./scalar-codec.ts";
import { type Fields, frozen, ownValue, sortedEntries } from "./values.ts";

export function codecOf(path: string, spec: FieldSpec, warn?: Warn): FieldCodec {
  switch (spec.kind) {
    case "struct":
      return structCodec(
        path,
        sortedEntries(spec.fields).map(([name, member]) => [
          name,
          codecOf(`${path}.${name}`, member, warn),
        ]),
      );
    case "optional":
      return optionalCodec(codecOf(path, spec.item, warn));
    case "array":
      return arrayCodec(path, codecOf(`${path}[]`, spec.item, warn), spec.maxLength);
    case "list":
      return listCodec(arrayCodec(path, codecOf(`${path}[]`, spec.item, warn), spec.maxLength));
    case "map":
      return mapCodec(
        path,
        keyCodec(`${path}[]'s key`, spec.key),
        codecOf(`${path}[]`, spec.item, warn),
        spec.maxSize,
      );
    default:
      return scalarCodec(path, spec, warn);
  }
}

function structCodec(path: string, members: [string, FieldCodec][]): FieldCodec<Fields> {
  const build = (valueOf: (codec: FieldCodec, name: string) => unknown): Fields => {
    const fields: Fields = {};
    for (const [name, codec] of members) fields[name] = valueOf(codec, name);
    return fields;
  };
  return {
    nesting: { kind: "struct", path, members },
    initial: frozen(build((codec) => codec.initial)),
    maxBits: members.reduce((bits, [, codec]) => bits + codec.maxBits, 0),
    store: (value) =>
      typeof value === "object" && value
        ? build((codec, name) => codec.store(ownValue(value, name)))
        : badValue(path, "an object"),
    write: (writer, value) => {
      for (const [name, codec] of members) codec.write(writer, value[name]);
    },
    read: (reader) => build((codec) => codec.read(reader)),
  };
}

function optionalCodec(item: FieldCodec): FieldCodec {
  return {
    nesting: { kind: "optional", item },
    initial: null,
    maxBits: 1 + item.maxBits,
    store: (value) => (value === null || value === undefined ? null : item.store(value)),
    write: (writer, value) => {
      writer.bool(value !== null);
      if (value !== null) item.write(writer, value);
    },
    read: (reader) => (reader.bool() ? item.read(reader) : null),
  };
}

function countCodec(path: string, max: number): FieldCodec<number> {
  const bits = bitsFor(max);
  return {
    initial: 0,
    maxBits: bits,
    store: Number,
    write: (writer, count) => writer.uint(count, bits),
    read: (reader) => {
      const count = reader.uint(bits);
      return count <= max ? count : malformed(path);
    },
  };
}

/** Stores one item of an array or a map. An error names its place. */
function storeAt(path: string, key: unknown, codec: FieldCodec, value: unknown): unknown {
  try {
    return codec.store(value);
  } catch (error) {
    throw withKey(error, path, key);
  }
}

function arrayCodec(path: string, item: FieldCodec, maxCount: number): FieldCodec<unknown[]> {
  const count = countCodec(path, maxCount);
  return {
    nesting: { kind: "array", path, key: count, item, maxCount },
    initial: frozen([]),
    maxBits: count.maxBits + maxCount * item.maxBits,
    store: (value) =>
      Array.isArray(value) && value.length <= maxCount
        ? Array.from(value, (each, at) => storeAt(path, at, item, each))
        : badValue(path, `an array of at most ${maxCount} items`),
    write: (writer, value) => {
      count.write(writer, value.length);
      for (const each of value) item.write(writer, each);
    },
    read: (reader) => {
      // It grows as items are read, so a length that lies runs into the end of the message.
      const items = [];
      for (let left = count.read(reader); left > 0; left--) items.push(item.read(reader));
      return items;
    },
  };
}

/** A list is written like an array, and is one value. */
function listCodec(array: FieldCodec<unknown[]>): FieldCodec<unknown[]> {
  return {
    ...array,
    nesting: undefined,
    store: (value) => frozen(array.store(value)),
    read: (reader) => frozen(array.read(reader)),
  };
}

/** A key that was rounded or clamped would name another entry. */
function keyCodec(path: string, spec: FieldSpec): FieldCodec {
  const codec = codecOf(path, spec);
  const store = (key: unknown): unknown =>
    codec.store(key) === key ? key : badValue(path, "a value that its field holds exactly");
  return { ...codec, store };
}

function mapCodec(
  path: string,
  key: FieldCodec,
  item: FieldCodec,
  maxCount: number,
): FieldCodec<Map<unknown, unknown>> {
  const count = countCodec(path, maxCount);
  return {
    nesting: { kind: "map", path, key, item, maxCount },
    initial: frozen(new Map()),
    maxBits: count.maxBits + maxCount * (key.maxBits + item.maxBits),
    store: (value) => {
      const given = value as Map<unknown, unknown> | undefined;
      if (given?.[Symbol.toStringTag] !== "Map" || given.size > maxCount) {
        badValue(path, `a Map of at most ${maxCount} entries`);
      }
      const map = new Map();
      for (const [name, each] of given) {
        map.set(storeAt(path, name, key, name), storeAt(path, name, item, each));
      }
      return map;
    },
    write: (writer, value) => {
      count.write(writer, value.size);
      for (const [name, each] of value) {
        key.write(writer, name);
        item.write(writer, each);
      }
    },
    read: (reader) => {
      const map = new Map();
      for (let left = count.read(reader); left > 0; left--) {
        const name = key.read(reader);
        map.set(map.has(name) ? malformed(path) : name, item.read(reader));
      }
      return map;
    },
  };
}
