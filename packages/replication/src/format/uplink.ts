// What the state in a client's packet says, in any format: the player's own state, and its inputs.
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import { PLAYER_TYPE, type Schema } from "../definition/schema.ts";

/** Neither end keeps inputs for longer than this. */
export const INPUT_SECONDS = 2;
/** How finely an input's `viewTick` is sent. */
export const VIEW_STEPS_PER_TICK = 16;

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

/** Every format begins its uplink with this. */
export function writeOwnState(writer: BitWriter, schema: Schema, uplink: Uplink): void {
  writer.bool(!!uplink.state);
  if (!uplink.state) return;
  schema.types[PLAYER_TYPE]!.write(writer, uplink.state);
  writer.varUint(uplink.corrections);
}

/** The uplink, with the list that its inputs are to go into. */
export function readOwnState(reader: BitReader, schema: Schema, inputs: Input[]): Uplink {
  const state = reader.bool() ? schema.types[PLAYER_TYPE]!.read(reader) : undefined;
  return { state, corrections: state ? reader.varUint() : 0, inputs };
}
