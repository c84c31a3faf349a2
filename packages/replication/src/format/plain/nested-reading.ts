// The change of a nested field, as docs/protocol.md describes it under "Nested fields".
import type { BitReader } from "@rask/protocol-codec";
import type { CollectionNesting, FieldCodec, StructNesting } from "../../definition/field-codec.ts";
import { malformed } from "../../definition/game-error.ts";
import { type Fields, frozen, sameParts, sameValue, spliceIn } from "../../definition/values.ts";
import type { NestedChange, Patch } from "../downlink.ts";

// What happened to a map's key.
export const DELETED = 1;
export const CHANGED = 2;
export const ADDED = 3;
/** In two bits: the number follows. */
export const LARGER = 3;
/** Splices add at most this many places beyond an array's new length, or a few bits could add millions. */
export const SPARE_PLACES = 64;

export function readNested(reader: BitReader, codec: FieldCodec): NestedChange {
  const revision = reader.bool() ? reader.varUint() : undefined;
  return { revision, patch: readPart(reader, codec, revision ?? 0) };
}

function readPart(reader: BitReader, codec: FieldCodec, revision: number): Patch {
  const { nesting } = codec;
  if (nesting?.kind === "optional") {
    return reader.bool() ? readPart(reader, nesting.item, revision) : () => null;
  }
  if (!nesting || reader.bool()) {
    const value = codec.read(reader);
    return (old) => sharing(codec, old, value);
  }
  const read =
    nesting.kind === "struct" ? readStruct : nesting.kind === "map" ? readMap : readArray;
  const edit = read(reader, nesting as never, revision);
  return (old, held) => edit((old ?? malformed(nesting.path)) as never, held);
}

/** Each of these gives a function that makes a frozen, edited copy, unless the edit changes nothing. */
type Edit<Value> = (old: Value, heldRevision: number) => Value;

function readStruct(reader: BitReader, { members }: StructNesting, revision: number): Edit<Fields> {
  const patches = members.map(([, codec]) => reader.bool() && readPart(reader, codec, revision));
  return (old, held) => {
    const fields: Fields = {};
    let differs = false;
    members.forEach(([name], at) => {
      const was = old[name];
      if ((fields[name] = patches[at] ? patches[at](was, held) : was) !== was) differs = true;
    });
    return differs ? frozen(fields) : old;
  };
}

function readArray(
  reader: BitReader,
  { path, key, item, maxCount }: CollectionNesting,
  revision: number,
): Edit<unknown[]> {
  const small = (count: number = reader.uint(2)): number =>
    count < LARGER ? count : reader.varUint();
  const splices: [revision: number, index: number, removed: number, added: number][] = [];
  const patches: [number, Patch][] = [];
  while (reader.bool()) {
    splices.push([revision - small(), key.read(reader) as number, small(), small()]);
  }
  for (let index = 0; reader.bool(); index++) {
    if (!reader.bool()) index = key.read(reader) as number;
    patches.push([index, readPart(reader, item, revision)]);
  }
  return (old, held) => {
    const items = [...old];
    let places = old.length + patches.length + SPARE_PLACES;
    for (const [madeIn, index, removed, added] of splices) {
      if (madeIn <= held) continue;
      const fits = index + removed <= items.length && items.length - removed + added <= maxCount;
      if (!fits || (places -= added) < 0) malformed(path);
      spliceIn(items, index, removed, Array(added));
    }
    for (const [index, patch] of patches) {
      items[index] = index < items.length ? patch(items[index], held) : malformed(path);
    }
    if (splices[0]) return items.includes(undefined) ? malformed(path) : settled(old, items);
    return patches.some(([index]) => items[index] !== old[index]) ? frozen(items) : old;
  };
}

function readMap(
  reader: BitReader,
  { path, key, item, maxCount }: CollectionNesting,
  revision: number,
): Edit<Map<unknown, unknown>> {
  const changes: [what: number, key: unknown, patch: Patch | false][] = [];
  for (let what; (what = reader.uint(2));) {
    changes.push([what, key.read(reader), what !== DELETED && readPart(reader, item, revision)]);
  }
  return (old, held) => {
    const map = new Map(old);
    for (const [what, name, patch] of changes) {
      if (what !== CHANGED) map.delete(name);
      if (patch) map.set(name, patch(old.get(name), held));
    }
    return map.size > maxCount ? malformed(path) : settled(old, map);
  };
}

/** Freezes a value that was just read. Where a part equals that of `old`, it keeps the old one. */
export function sharing({ nesting }: FieldCodec, old: unknown, value: unknown): unknown {
  if (!nesting || value === null) return sameValue(old, value) ? old : value;
  if (nesting.kind === "optional") return sharing(nesting.item, old, value);
  const parts = value as Fields;
  if (nesting.kind === "struct") {
    for (const [name, codec] of nesting.members) {
      parts[name] = sharing(codec, (old as Fields | undefined)?.[name], parts[name]);
    }
  } else {
    (value as Map<string, unknown>).forEach((part, key, all) => {
      if (nesting.kind === "array")
        parts[key] = sharing(nesting.item, (old as Fields | undefined)?.[key], part);
      else all.set(key, sharing(nesting.item, (old as typeof all | undefined)?.get(key), part));
    });
  }
  return settled(old as Fields | undefined, parts);
}

function settled<Value extends object>(old: Value | undefined, value: Value): Value {
  return old && sameParts(old, value, Object.is) ? old : frozen(value);
}
