import { bitsNeededFor } from "./bits.ts";
import { byName } from "./definition.ts";

export const RELEASED_KINDS = {
  bool: (bits) => bits.bit(),
  uint: (bits, field) => bits.uint(field.bits),
  int: (bits, field) => bits.uint(field.bits) - 2 ** (field.bits - 1),
  float32: (bits) => bits.f32(),
  fixed: (bits, { min, max, step }) =>
    min + step * bits.uint(bitsNeededFor(Math.floor((max - min) / step + 0.000001))),
  angle: (bits, field) => {
    const turns = bits.uint(field.bits) / 2 ** field.bits;
    return (turns > 0.5 ? turns - 1 : turns) * 2 * Math.PI;
  },
  enum: (bits, { names }) => names[bits.uint(bitsNeededFor(names.length - 1))],
  string: (bits) => bits.text(),
  bytes: (bits) => bits.bytes(),
  list: (bits, { item, maxLength }) =>
    bits.repeat(bits.uint(bitsNeededFor(maxLength)), () => readValue(bits, item)),
  ref: (bits) => bits.varUint() || null,
};

const LATER_KINDS = {
  float64: (bits) => bits.f64(),
  json: (bits) => JSON.parse(bits.text() || "null"),
  struct: (bits, { fields }) => readValues(bits, byName(fields)),
  array: RELEASED_KINDS.list,
  map: (bits, { key, item, maxSize }) => {
    const size = bits.uint(bitsNeededFor(maxSize));
    const map = new Map(bits.repeat(size, () => [readValue(bits, key), readValue(bits, item)]));
    if (map.size !== size) throw new Error("A map has a key twice.");
    return map;
  },
  optional: (bits, { item }) => (bits.bit() ? readValue(bits, item) : null),
};

const KINDS = { ...RELEASED_KINDS, ...LATER_KINDS };

export const readValue = (bits, field) => KINDS[field.kind](bits, field);

/** Reads one value for each of a list of `[name, field]` pairs. */
export const readValues = (bits, fields) =>
  Object.fromEntries(fields.map(([name, field]) => [name, readValue(bits, field)]));
