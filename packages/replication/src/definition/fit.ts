// Reading values that were stored under another definition.
import { codecOf } from "./codec-of.ts";
import type { FieldSpec } from "./field.ts";
import { badValue } from "./game-error.ts";
import type { Shape } from "./shape.ts";
import { type Fields, ownValue } from "./values.ts";

/** The shape's own fields of these, with those that it has gained at their starting values. */
export function fitted({ name: owner, fields, jumps }: Shape, given: Fields): Fields {
  const result: Fields = {};
  for (const [at, { name, spec, codec }] of fields.entries()) {
    if (at === jumps) continue;
    const value = ownValue(given, name);
    result[name] = value === undefined ? codec.initial : fit(`${owner}.${name}`, spec, value);
  }
  return result;
}

/** What is of the wrong kind is left for the field to refuse. */
function fit(path: string, spec: FieldSpec, value: unknown): unknown {
  switch (spec.kind) {
    case "optional":
      return value === null ? null : fit(path, spec.item, value);
    case "list":
    case "array":
      return Array.isArray(value) ? value.map((item) => fit(`${path}[]`, spec.item, item)) : value;
    case "map":
      return value instanceof Map
        ? new Map(Array.from(value, ([key, item]) => [key, fit(`${path}[]`, spec.item, item)]))
        : value;
    case "struct":
      return typeof value === "object" && value ? fitStruct(path, spec.fields, value) : value;
    case "uint":
      return inRange(path, value, 0, 2 ** spec.bits - 1);
    case "int":
      return inRange(path, value, -(2 ** (spec.bits - 1)), 2 ** (spec.bits - 1) - 1);
    case "fixed":
      return inRange(path, value, spec.min - spec.step / 2, spec.max + spec.step / 2);
    default:
      return value;
  }
}

function fitStruct(path: string, members: Record<string, FieldSpec>, given: object): Fields {
  return Object.fromEntries(
    Object.entries(members).map(([name, spec]) => {
      const [inner, value] = [`${path}.${name}`, ownValue(given, name)];
      return [name, value === undefined ? codecOf(inner, spec).initial : fit(inner, spec, value)];
    }),
  );
}

/** An assignment would clamp it, and a player's gold would shrink without a word. */
function inRange(path: string, value: unknown, min: number, max: number): unknown {
  const isOutside = typeof value === "number" && (value < min || value > max);
  return isOutside ? badValue(path, "within its field's range") : value;
}
