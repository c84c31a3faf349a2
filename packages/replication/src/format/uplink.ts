// The state that a client's packet carries: the player's own state, and its inputs.
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import { PLAYER_TYPE, type Schema } from "../definition/schema.ts";
import type { Shape } from "../definition/shape.ts";

/** Neither end keeps inputs for longer than this. */
export const INPUT_SECONDS = 2;
const VIEW_STEPS_PER_TICK = 16;

export interface Input {
  /** Counted from 1. */
  readonly number: number;
  /** The tick, with a fraction, that the player was looking at. */
  readonly viewTick: number;
  readonly values: readonly unknown[];
}

export interface Uplink {
  readonly state: readonly unknown[] | undefined;
  /** How many corrections the player knew of when it set the state. */
  readonly corrections: number;
  readonly inputs: readonly Input[];
}

/** Writes the state and the first inputs that fit, and returns how many did. */
export function writeUplink(
  writer: BitWriter,
  schema: Schema,
  { state, corrections, inputs }: Uplink,
  limitBits: number,
): number {
  writer.bool(!!state);
  if (state) {
    schema.types[PLAYER_TYPE]!.write(writer, state);
    writer.varUint(corrections);
  }
  const shape: Shape | undefined = schema.input;
  if (!shape) return 0;

  let count = 0;
  let previousView = 0;
  for (const { number, viewTick, values } of inputs) {
    if (count > 0 && writer.bitLength + shape.maxBits + 66 > limitBits) break;
    const view = Math.round(viewTick * VIEW_STEPS_PER_TICK);
    writer.bool(true);
    if (count++ === 0) writer.varUint(number);
    writer.varInt(view - previousView);
    shape.write(writer, values);
    previousView = view;
  }
  writer.bool(false);
  return count;
}

export function readUplink(reader: BitReader, schema: Schema): Uplink {
  const state = reader.bool() ? schema.types[PLAYER_TYPE]!.read(reader) : undefined;
  const corrections = state ? reader.varUint() : 0;
  const inputs: Input[] = [];
  for (let number = 0, view = 0; schema.input && reader.bool();) {
    number = inputs.length === 0 ? reader.varUint() : Math.min(number + 1, Number.MAX_SAFE_INTEGER);
    view += reader.varInt();
    inputs.push({
      number,
      viewTick: view / VIEW_STEPS_PER_TICK,
      values: schema.input.read(reader),
    });
  }
  return { state, corrections, inputs };
}
