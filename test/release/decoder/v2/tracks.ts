// The tracks and steps under "Predicted entries" in docs/protocol.md.
import { byName } from "../definition.ts";

const TURN = 2 * Math.PI;
const TOP = 2 ** 31;

/** By kind: the number of steps, and the ways between a step and its value. */
const SCALES = {
  uint: ({ bits }) => ({ size: 2 ** bits, stepOf: (value) => value, valueAt: (step) => step }),
  int: ({ bits }) => ({
    size: 2 ** bits,
    stepOf: (value) => value + 2 ** (bits - 1),
    valueAt: (step) => step - 2 ** (bits - 1),
  }),
  angle: ({ bits }, size = 2 ** bits) => ({
    size,
    stepOf: (value) => (Math.round((value / TURN) * size) + size) % size,
    valueAt: (step) => (step / size - (2 * step > size ? 1 : 0)) * TURN,
  }),
  fixed: ({ min, max, step: unit }) => ({
    size: Math.floor((max - min) / unit + 0.000001) + 1,
    stepOf: (value) => Math.round((value - min) / unit),
    valueAt: (step) => min + unit * step,
  }),
  float32: () => ({
    size: 2 ** 32,
    stepOf(value) {
      const [word] = new Uint32Array(Float32Array.of(value).buffer);
      return word < TOP ? word + TOP : 2 * TOP - 1 - word;
    },
    valueAt: (step) =>
      new Float32Array(Uint32Array.of(step >= TOP ? step - TOP : 2 * TOP - 1 - step).buffer)[0],
  }),
};

/** A field's tracks, each with the `path` of members that leads to it. Undefined if it is no number. */
export function tracksOf(field, path = []) {
  if (field.kind === "struct") {
    const all = byName(field.fields).map(([name, member]) => tracksOf(member, [...path, name]));
    return all.includes(undefined) ? undefined : all.flat();
  }
  const scale = SCALES[field.kind]?.(field);
  return scale?.size > 16 ? [{ ...scale, kind: field.kind, path }] : undefined;
}

export const stepIn = (value, { path, stepOf }) =>
  stepOf(path.reduce((part, name) => part[name], value));

/** Makes a field's value from those of its tracks, which it takes out of the list. */
export function assemble(field, numbers) {
  if (field.kind !== "struct") return numbers.shift();
  return Object.fromEntries(
    byName(field.fields).map(([name, member]) => [name, assemble(member, numbers)]),
  );
}
