// Values as JSON. What JSON lacks is an object with the key "$", which names its sort.
import { RaskError } from "@rask/connection";
import { EntityRecord } from "@rask/replication/internal-server";

type Json = unknown;
type Tagged = { readonly $: string; readonly value: never };

/** Deeper than this, a value is taken to contain itself. */
const MAX_DEPTH = 200;
/** Of a path in a message. */
const MAX_STEPS = 10;

/** Says where it is, as it passes up through the values that hold it. */
class Unsavable extends Error {
  readonly steps: string[] = [];
}

/** A copy that `JSON.stringify` loses nothing of. It throws `BAD_SAVE` with the path to what has none. */
export function toPlain(value: unknown, path: string): Json {
  try {
    return plain(value, 0);
  } catch (error) {
    if (!(error instanceof Unsavable)) throw error;
    const steps = error.steps.reverse();
    const place =
      path +
      (steps.length > MAX_STEPS ? `${steps.slice(0, MAX_STEPS).join("")}...` : steps.join(""));
    throw new RaskError("BAD_SAVE", `${place} cannot be saved: it ${error.message}.`);
  }
}

/** What game code has put on an object. One such as a physics body is for `onRoom` to make again. */
export function propertiesOf(
  holder: object,
  isOwn: (key: string) => boolean,
  path: string,
  warn: (message: string) => void,
): unknown {
  const entries = Object.keys(holder)
    .filter((key) => !isOwn(key))
    .flatMap((key) => {
      try {
        return [[key, toPlain(holder[key as keyof object], `${path}.${key}`)]];
      } catch {
        warn(`${path}.${key} is no plain data, so a restored room will lack it.`);
        return [];
      }
    });
  return entries.length > 0 ? { $: "object", value: entries } : undefined;
}

function plain(value: unknown, depth: number): Json {
  switch (typeof value) {
    case "string":
    case "boolean":
      return value;
    case "number":
      return Number.isFinite(value) ? value : { $: "number", value: `${value}` };
    case "bigint":
      return { $: "bigint", value: `${value}` };
    case "undefined":
      return { $: "undefined" };
    case "object":
      return value && plainObject(value, depth + 1);
    default:
      throw new Unsavable(`is a ${typeof value}`);
  }
}

function plainObject(value: object, depth: number): Json {
  if (depth > MAX_DEPTH) throw new Unsavable("contains itself");
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return plainRecord(value, depth);
  if (Array.isArray(value)) return Array.from(value, (item, at) => inside(at, item, depth));
  if (value instanceof Set) return { $: "Set", value: plainObject([...value], depth) };
  if (value instanceof Date) return { $: "Date", value: plain(value.getTime(), depth) };
  if (value instanceof Uint8Array)
    return { $: "bytes", value: Buffer.from(value).toString("base64") };
  if (value instanceof Map) return { $: "Map", value: entriesOf(value, depth) };
  throw new Unsavable(`is an instance of ${value.constructor?.name || "a class"}`);
}

function plainRecord(value: object, depth: number): Json {
  if (EntityRecord.of(value)) throw new Unsavable("is an entity. Keep its id instead");
  const copy: Record<string, Json> = {};
  for (const key of Object.keys(value)) {
    if (key === "$" || key === "__proto__") {
      return { $: "object", value: entriesOf(Object.entries(value), depth) };
    }
    const member = (value as typeof copy)[key];
    if (member !== undefined) copy[key] = inside(key, member, depth);
  }
  return copy;
}

function entriesOf(entries: Iterable<[unknown, unknown]>, depth: number): Json {
  return Array.from(entries, ([key, item], at) => {
    const step = typeof key === "string" || typeof key === "number" ? key : at;
    return [inside(step, key, depth), inside(step, item, depth)];
  });
}

function inside(key: string | number, value: unknown, depth: number): Json {
  try {
    return plain(value, depth);
  } catch (error) {
    const isWord = typeof key === "string" && /^[a-z_$][\w$]*$/i.test(key);
    if (error instanceof Unsavable)
      error.steps.push(isWord ? `.${key}` : `[${JSON.stringify(key)}]`);
    throw error;
  }
}

const REVIVERS: Record<string, (value: never) => unknown> = {
  number: Number,
  bigint: BigInt,
  undefined: () => undefined,
  Set: (items: unknown[]) => new Set(items),
  Date: (time: number) => new Date(time),
  bytes: (text: string) => Uint8Array.from(Buffer.from(text, "base64")),
  Map: (entries: [unknown, unknown][]) => new Map(entries),
  object: Object.fromEntries,
};

export function fromPlain(json: Json): unknown {
  if (typeof json !== "object" || !json) return json;
  if (Array.isArray(json)) return json.map(fromPlain);
  if ("$" in json) return REVIVERS[(json as Tagged).$]!(fromPlain((json as Tagged).value) as never);
  return Object.fromEntries(Object.entries(json).map(([key, item]) => [key, fromPlain(item)]));
}
