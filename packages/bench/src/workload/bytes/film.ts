import { readFileSync } from "node:fs";
import { createRandom } from "@rask/netsim";
import { type NoiseKind, NOISES } from "./noise.ts";

/** What bodies do, tick by tick. It is the same for every contestant. */
export interface Film {
  readonly tickRate: number;
  readonly clients: number;
  /** Whole centimetres from 0 to `sizeCm`, or the values of a kind of noise. */
  readonly values: { readonly sizeCm: number } | NoiseKind;
  /** For each tick, the x and y of one body after the other. The first is the start. */
  readonly frames: readonly (readonly number[])[];
  /** If each client steers a body: the keys that lead to each frame, laid out as that is. */
  readonly keys?: readonly (readonly number[])[];
  /** The ticks before the measurement, in which a link learns its loss and round trip. */
  readonly warmUpTicks: number;
}

const TRACE_RATE = 20;
const WARM_UP_SECONDS = 3;
/** Each has a link that loses other packets. */
const WATCHERS = 8;

/** A line for each frame, 20 a second, with `x,y` in metres for each body. */
export function traceFilm(path: string): Film {
  const lines = readFileSync(path, "utf8").trim().split(/\r?\n/);
  const rows = lines.map((line) =>
    line.split(",").map((x) => Math.round(100 * +(x.trim() || NaN))),
  );
  const width = rows[0]!.length;
  const bad = rows.findIndex((row) => row.length !== width || !row.every(Number.isFinite));
  if (bad >= 0 || width % 2 || rows.length < 2) {
    const place = `${path}, line ${Math.max(bad, 0) + 1}`;
    throw new Error(`${place}: a trace has two or more lines, each with x,y for the same bodies.`);
  }
  const lowest = rows.reduce((low, row) => Math.min(low, ...row), Infinity);
  const frames = rows.map((row) => row.map((cm) => cm - lowest));
  const sizeCm = frames.reduce((high, row) => Math.max(high, ...row), 1);
  // Played backwards, the opening leads to the first frame without a jump.
  const lead = frames.slice(1, WARM_UP_SECONDS * TRACE_RATE + 1).reverse();
  return {
    tickRate: TRACE_RATE,
    clients: WATCHERS,
    values: { sizeCm },
    frames: [...lead, ...frames],
    warmUpTicks: lead.length,
  };
}

const ARENA_CM = 10_000;
const KEYBOARD_RATE = 30;
const CM_PER_TICK = 500 / KEYBOARD_RATE;

/** Where a tick at 5 m/s leads on one axis, given the key of that axis and of the other. */
export function stepCm(cm: number, key: number, otherKey: number): number {
  const distance = Math.round(otherKey === 0 ? CM_PER_TICK : CM_PER_TICK * Math.SQRT1_2);
  return Math.max(0, Math.min(ARENA_CM, cm + key * distance));
}

/** Twice a second, each at its own moment, the players pick one of eight directions or rest. */
export function keyboardFilm(players: number, seconds: number): Film {
  const random = createRandom(1);
  const below = (count: number): number => Math.floor(random() * count);
  const holdTicks = KEYBOARD_RATE / 2;
  const phases = Array.from({ length: players }, () => below(holdTicks));
  const frames = [Array.from({ length: 2 * players }, () => below(ARENA_CM))];
  const keys = [frames[0]!.map(() => 0)];
  for (let tick = 1; tick <= (WARM_UP_SECONDS + seconds) * KEYBOARD_RATE; tick++) {
    const held = keys[tick - 1]!.map((key, at) =>
      tick % holdTicks === phases[at >> 1] ? below(3) - 1 : key,
    );
    keys.push(held);
    frames.push(frames[tick - 1]!.map((cm, at) => stepCm(cm, held[at]!, held[at ^ 1]!)));
  }
  return {
    tickRate: KEYBOARD_RATE,
    clients: players,
    values: { sizeCm: ARENA_CM },
    frames,
    keys,
    warmUpTicks: WARM_UP_SECONDS * KEYBOARD_RATE,
  };
}

const NOISY_BODIES = 32;
const NOISE_RATE = 30;

/** Both fields of every body take a new random value in every tick. */
export function noiseFilm(kind: NoiseKind): Film {
  const random = createRandom(1);
  const frames = Array.from({ length: 6 * NOISE_RATE + 1 }, () =>
    Array.from({ length: 2 * NOISY_BODIES }, () => NOISES[kind][1](random())),
  );
  return { tickRate: NOISE_RATE, clients: 2, values: kind, frames, warmUpTicks: NOISE_RATE };
}
