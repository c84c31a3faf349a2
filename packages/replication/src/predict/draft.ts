import type { FieldCodec } from "../definition/field-codec.ts";
import { exposed, type Fields } from "../definition/values.ts";

/** A copy that a predicted step may edit in place. It rounds on assignment, as the server's does. */
export function draftOf(codec: FieldCodec | undefined, value: unknown): unknown {
  const nesting = codec?.nesting;
  if (!nesting || value === null) return exposed(value);
  if (nesting.kind === "optional") return draftOf(nesting.item, value);
  const codecAt = (key: unknown): FieldCodec | undefined => {
    if (nesting.kind === "struct") return nesting.members.find(([name]) => name === key)?.[1];
    return nesting.kind === "array" && key === "length" ? undefined : nesting.item;
  };
  const stored = (key: unknown, part: unknown, at = codecAt(key)): unknown =>
    at ? draftOf(at, at.store(part)) : part;

  if (value instanceof Map) {
    const map = new Map(Array.from(value, ([key, part]) => [key, draftOf(codecAt(key), part)]));
    const set = (key: unknown, part: unknown): unknown =>
      Map.prototype.set.call(map, key, stored(key, part));
    return Object.defineProperty(map, "set", { value: set });
  }
  const copy = (Array.isArray(value) ? [] : {}) as Fields;
  for (const key in value as Fields) copy[key] = draftOf(codecAt(key), (value as Fields)[key]);
  return new Proxy(copy, { set: (_, key, part) => Reflect.set(copy, key, stored(key, part)) });
}
