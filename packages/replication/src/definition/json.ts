import { badValue } from "./game-error.ts";

const MAX_DEPTH = 32;

/** A frozen copy. What JSON would change or drop in silence, such as a `Map` or NaN, is refused. */
export function frozenJson(path: string, value: unknown, depth: number = 0): unknown {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (Number.isFinite(value)) return (value as number) + 0;
  if (depth === MAX_DEPTH) badValue(path, `JSON that is at most ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value)) {
    return Object.freeze(
      Array.from(value, (item, at) => frozenJson(`${path}[${at}]`, item, depth + 1)),
    );
  }
  if ({}.toString.call(value) !== "[object Object]") badValue(path, "a value of JSON");
  const entries = Object.entries(value as object)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => [key, frozenJson(`${path}.${key}`, item, depth + 1)]);
  return Object.freeze(Object.fromEntries(entries));
}
