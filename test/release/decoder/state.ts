import { Bits, bitsNeededFor } from "./bits.ts";
import { POSITION } from "./definition.ts";
import { isNested, readChange } from "./nested.ts";
import { readValue, readValues } from "./values.ts";

/** Reads one seat's state in `v1`. */
export class FirstFormat {
  constructor(
    private readonly definition,
    private readonly view,
  ) {}

  readClientState(bits) {
    return readClientState(bits, this.definition, readLaterInput);
  }

  /** Reads and applies it. */
  readServerState(bits) {
    const state = readServerState(bits, this.definition);
    return { state, versions: this.view.apply(state) };
  }
}

function readServerState(bits, definition) {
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
export function readVersion(bytes, definition, hasFrame) {
  const bits = new Bits(bytes);
  const frame = hasFrame ? bits.varUint() : undefined;
  const version = { frame, tick: bits.varUint(), ...readEntry(bits, definition) };
  bits.end();
  return version;
}

export function readEntry(bits, { types, input }) {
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

export function maskBitOf(fields, index) {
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

/** The formats differ only in `readLater`, for the inputs after the first. */
export function readClientState(bits, { input }, readLater) {
  const state = {};
  if (bits.bit()) state.own = { ...readValues(bits, POSITION), corrections: bits.varUint() };
  if (!input) return state;
  const inputs = [];
  while (bits.bit()) {
    inputs.push(
      inputs.length > 0
        ? readLater(bits, input, inputs.at(-1), inputs.length)
        : readLaterInput(bits, input, { number: bits.varUint() - 1, viewTick: 0 }),
    );
  }
  return { ...state, inputs };
}

const readLaterInput = (bits, fields, { number, viewTick }) => ({
  number: number + 1,
  viewTick: viewTick + bits.varInt() / 16,
  values: readValues(bits, fields),
});
