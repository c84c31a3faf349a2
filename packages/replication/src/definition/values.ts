// What can be done with stored values of any field.
import type { FieldCodec } from "./field-codec.ts";

/** Values by field name, as game code holds them. */
export type Fields = Record<string, unknown>;

/** Sorted, so that the order in which a definition lists things does not matter. */
export function sortedEntries<Value>(set: Readonly<Record<string, Value>> = {}): [string, Value][] {
  return Object.entries(set).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A field may be named like a method that every object has, such as `constructor`. */
export function ownValue(given: object, name: string): unknown {
  const value = (given as Fields)[name];
  return typeof value === "function" && !Object.hasOwn(given, name) ? undefined : value;
}

/** Whether two stored values are equal, with their parts in the same order. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  return Array.isArray(a) === Array.isArray(b) && sameParts(a, b, sameValue);
}

export function sameParts(a: object, b: object, same: typeof sameValue): boolean {
  const left = partsOf(a);
  const right = partsOf(b);
  return left.length === right.length && left.every((part, at) => same(part, right[at]));
}

function partsOf(value: object): readonly unknown[] {
  if (Array.isArray(value) || value instanceof Uint8Array) return value as unknown[];
  if (value instanceof Map) return [...value.keys(), ...value.values()];
  return [...Object.keys(value), ...Object.values(value)];
}

/** A stored value in a form that game code cannot change behind the store's back. */
export function exposed(value: unknown): unknown {
  return value instanceof Uint8Array ? value.slice() : value;
}

function readOnly(): never {
  throw new TypeError("This Map is read-only.");
}

/** Freezes one level. A frozen `Map` could still be changed through its methods. */
export function frozen<Value extends object>(value: Value): Value {
  if (value instanceof Map) {
    for (const name of ["set", "delete", "clear"]) {
      Object.defineProperty(value, name, { value: readOnly });
    }
  }
  return Object.freeze(value);
}

/**
 * A copy of `base` in which `combine` gives each number that moves smoothly, from that number and its
 * counterpart in `other`. It goes into structs, and leaves arrays and maps as they are. `into` is an
 * earlier result, whose structs are used again.
 */
export function mix(
  codec: FieldCodec,
  base: unknown,
  other: unknown,
  combine: (codec: FieldCodec, number: number, counterpart?: number) => number,
  into?: unknown,
): unknown {
  const { nesting } = codec;
  if (base === null || base === undefined) return base;
  if (codec.difference) return combine(codec, base as number, (other as number) ?? undefined);
  if (nesting?.kind === "optional") return mix(nesting.item, base, other, combine, into);
  if (nesting?.kind !== "struct") return base;
  const mixed = (into ?? {}) as Fields;
  for (const [name, member] of nesting.members) {
    const counterpart = (other as Fields | null)?.[name];
    mixed[name] = mix(member, (base as Fields)[name], counterpart, combine, into && mixed[name]);
  }
  return mixed;
}

/** `splice`, for more items than a call can take as arguments. */
export function spliceIn<Item>(array: Item[], at: number, removed: number, items: Item[]): Item[] {
  if (items.length < 1000) return array.splice(at, removed, ...items);
  const tail = array.splice(at);
  for (const item of items.concat(tail.slice(removed))) array.push(item);
  return tail.slice(0, removed);
}
