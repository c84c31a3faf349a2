import { bitsNeededFor } from "./bits.ts";
import { POSITION } from "./definition.ts";
import { readValues } from "./values.ts";

export function readServerState(bits, definition) {
  const state = { tick: bits.varUint(), entities: [] };
  let id = 0;
  while (bits.bit()) {
    id += bits.bit() ? 1 : bits.varInt();
    const { name, fields } =
      definition.types[bits.uint(bitsNeededFor(definition.types.length - 1))];
    state.entities.push({ type: name, id, ...readEntry(bits, fields) });
  }
  if (!definition.input) return state;
  return {
    ...state,
    applied: bits.varUint(),
    surplus: bits.uint(6) - 2,
    ownAreCurrent: bits.bit(),
  };
}

function readEntry(bits, fields) {
  const whole = bits.bit();
  if (!whole) return { changed: readMasked(bits, fields) };
  if (bits.bit()) return { gone: true };
  return { owner: bits.varUint(), whole: readMasked(bits, fields) };
}

function readMasked(bits, fields) {
  const mask = bits.repeat(Math.min(fields.length, 30), () => bits.bit());
  const isSet = ([, field], index) =>
    fields.length > 30 && index >= 28 ? mask[field.private ? 29 : 28] : mask[index];
  return readValues(bits, fields.filter(isSet));
}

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
