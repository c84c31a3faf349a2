import { Bits, bitsNeededFor } from "./bits.ts";
import { POSITION } from "./definition.ts";
import { isNested, readChange } from "./nested.ts";
import { readValue, readValues } from "./values.ts";

export function readServerState(bits, definition) {
  const state = { tick: bits.varUint(), entities: [] };
  let id = 0;
  while (bits.bit()) {
    id += bits.bit() ? 1 : bits.varInt();
    const { type, ...entry } = readEntry(bits, definition);
    state.entities.push({ type, id, ...entry });
  }
  if (!definition.input) return state;
  return {
    ...state,
    applied: bits.varUint(),
    surplus: bits.uint(6) - 2,
    ownAreCurrent: bits.bit(),
  };
}

/** Reads the joined pieces of an entity. */
export function readVersion(bytes, definition) {
  const bits = new Bits(bytes);
  const version = { tick: bits.varUint(), ...readEntry(bits, definition) };
  bits.end();
  return version;
}

function readEntry(bits, { types, input }) {
  const { name: type, fields } = types[bits.uint(bitsNeededFor(types.length - 1))];
  const whole = bits.bit();
  if (whole && bits.bit()) return { type, gone: true };
  const owner = whole ? bits.varUint() : undefined;
  const mask = bits.repeat(Math.min(fields.length, 30), () => bits.bit());
  if (!whole && !mask.includes(true)) return { type, piece: readPiece(bits, input) };

  const values = Object.fromEntries(
    fields
      .filter((_, index) => mask[maskBitOf(fields, index)])
      .map(([name, field]) => [name, (isNested(field) ? readChange : readValue)(bits, field)]),
  );
  return whole ? { type, owner, whole: values } : { type, changed: values };
}

function maskBitOf(fields, index) {
  const firstShared = fields.some(([, field]) => field.groupOnly) ? 27 : 28;
  if (fields.length <= 30 || index < firstShared) return index;
  const [, field] = fields[index];
  if (field.groupOnly) return 29;
  return field.private ? firstShared + 1 : firstShared;
}

const readPiece = (bits, hasInput) => ({
  transfer: bits.varUint(),
  index: bits.varUint(),
  count: bits.varUint(),
  applied: hasInput && bits.varUint(),
  bytes: bits.bytes(),
});

export function readClientState(bits, definition) {
  const state = {};
  if (bits.bit()) state.own = { ...readValues(bits, POSITION), corrections: bits.varUint() };
  if (!definition.input) return state;
  state.inputs = [];
  let view = 0;
  let number;
  while (bits.bit()) {
    number = number === undefined ? bits.varUint() : number + 1;
    view += bits.varInt();
    state.inputs.push({ number, viewTick: view / 16, values: readValues(bits, definition.input) });
  }
  return state;
}
