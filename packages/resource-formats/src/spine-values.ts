import { FormatError } from "./format-error.ts";
import { MAX_NAME_LENGTH } from "./limits.ts";

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown, what: string): JsonObject {
  if (isObject(value)) return value;
  throw invalidSkeleton(`${what} must be an object`);
}

/** The members of an object that Spine leaves out when it is empty. */
export function* membersOf(value: unknown, what: string): Generator<[string, unknown]> {
  const object = asObject(value ?? {}, what);
  for (const key of Object.keys(object)) yield [key, object[key]];
}

/** The items of an array that Spine leaves out when it is empty. */
export function itemsOf(value: unknown, what: string): readonly unknown[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value;
  throw invalidSkeleton(`${what} must be an array`);
}

export function asName(value: unknown, what: string): string {
  if (typeof value !== "string") throw invalidSkeleton(`${what} is missing, or is not text`);
  if (value.length <= MAX_NAME_LENGTH) return value;
  throw invalidSkeleton(`${what} has over ${MAX_NAME_LENGTH} characters`);
}

export function optionalName(value: unknown, what: string): string | undefined {
  return value === undefined || value === null ? undefined : asName(value, what);
}

export function numberIn(object: JsonObject, key: string, fallback: number, what: string): number {
  const value = object[key] === undefined ? fallback : object[key];
  if (typeof value === "number" && Number.isFinite(value)) return value;
  throw invalidSkeleton(`"${key}" of ${what} must be a number`);
}

export function invalidSkeleton(cause: string): FormatError {
  return new FormatError("INVALID_SKELETON", `${cause}. Export it from Spine again.`);
}
