import { checkRange, NetsimError } from "./error.ts";

/** What a link does to its packets, in one direction. What is left out does no harm. */
export interface Conditions {
  /** The share of packets that are lost, from 0 to 1. */
  loss?: number;
  /** How many packets in a row a loss takes on average. At 1, losses are independent. */
  burstLength?: number;
  /** The least time that a packet takes. */
  delayMs?: number;
  /** A packet takes up to this much longer. Jitter alone keeps packets in order. */
  jitterMs?: number;
  /** The share of packets that are held back, so that later ones pass them. */
  reorder?: number;
  /** The longest that such a packet, or a duplicate, is held back. Default 50. */
  reorderMs?: number;
  /** The share of packets that arrive twice. */
  duplicate?: number;
  bytesPerSecond?: number;
  /** A packet that would wait longer than this for bandwidth is dropped. Default 1,000. */
  maxQueueMs?: number;
  /** On an ordered link, how long it takes to send a lost packet again. Default 200. */
  stallMs?: number;
}

export const IDEAL: Readonly<Required<Conditions>> = {
  loss: 0,
  burstLength: 1,
  delayMs: 0,
  jitterMs: 0,
  reorder: 0,
  reorderMs: 50,
  duplicate: 0,
  bytesPerSecond: Infinity,
  maxQueueMs: 1000,
  stallMs: 200,
};

const FINITE = Number.MAX_VALUE;
const RANGES: Record<keyof Conditions, [min: number, max: number]> = {
  loss: [0, 1],
  burstLength: [1, FINITE],
  delayMs: [0, FINITE],
  jitterMs: [0, FINITE],
  reorder: [0, 1],
  reorderMs: [0, FINITE],
  duplicate: [0, 1],
  bytesPerSecond: [1, Infinity],
  maxQueueMs: [0, Infinity],
  stallMs: [1, FINITE],
};

/** Checks the changes. A misspelt one would otherwise leave a test on a perfect link. */
export function withChanges(
  conditions: Readonly<Required<Conditions>>,
  changes: Conditions,
): Readonly<Required<Conditions>> {
  const changed = { ...conditions };
  for (const name of Object.keys(changes) as (keyof Conditions)[]) {
    if (!Object.hasOwn(RANGES, name)) {
      const known = Object.keys(RANGES).join(", ");
      throw new NetsimError("INVALID_OPTION", `"${name}" is not a condition. Use ${known}.`);
    }
    const value = changes[name];
    if (value === undefined) continue;
    checkRange(name, value, ...RANGES[name]);
    changed[name] = value;
  }
  return Object.freeze(changed);
}

/** Each names every condition, so setting one leaves nothing of the one before. */
export const presets = Object.freeze({
  lan: withChanges(IDEAL, { delayMs: 0.5, jitterMs: 0.2 }),
  wifi: withChanges(IDEAL, {
    loss: 0.01,
    burstLength: 2,
    delayMs: 15,
    jitterMs: 10,
    reorder: 0.001,
    duplicate: 0.001,
    bytesPerSecond: 2_500_000,
  }),
  mobile: withChanges(IDEAL, {
    loss: 0.03,
    burstLength: 3,
    delayMs: 50,
    jitterMs: 30,
    reorder: 0.01,
    duplicate: 0.002,
    bytesPerSecond: 500_000,
  }),
  awful: withChanges(IDEAL, {
    loss: 0.2,
    burstLength: 4,
    delayMs: 150,
    jitterMs: 100,
    reorder: 0.05,
    reorderMs: 150,
    duplicate: 0.02,
    bytesPerSecond: 64_000,
    stallMs: 500,
  }),
});
