import { type Field, field } from "@rask/replication";

/** Each kind's field, and its value for a random number from 0 to 1. */
export const NOISES = {
  "uint(4)": [field.uint(4), (share) => Math.floor(share * 2 ** 4)],
  "uint(8)": [field.uint(8), (share) => Math.floor(share * 2 ** 8)],
  "int(16)": [field.int(16), (share) => Math.floor(share * 2 ** 16) - 2 ** 15],
  "uint(32)": [field.uint(32), (share) => Math.floor(share * 2 ** 32)],
  fixed: [field.fixed({ min: 0, max: 100, step: 0.01 }), (share) => 100 * share],
  angle: [field.angle(), (share) => 2 * Math.PI * share],
  float32: [field.float32(), (share) => 2000 * share - 1000],
  float64: [field.float64(), (share) => Math.tan(Math.PI * (share - 0.5))],
} satisfies Record<string, [Field<number>, (share: number) => number]>;

export type NoiseKind = keyof typeof NOISES;
