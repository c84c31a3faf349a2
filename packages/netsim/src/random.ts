import { NetsimError } from "./error.ts";

/** Like `Math.random`, but the same seed gives the same numbers. Not for secrets. */
export function createRandom(seed: number): () => number {
  if (!Number.isSafeInteger(seed)) {
    throw new NetsimError("INVALID_OPTION", `seed must be an integer: ${seed}`);
  }
  // A counter through a hash. The seed is hashed too, so that neighbouring seeds are unrelated.
  let counter = scramble(seed ^ scramble(seed / 2 ** 32));
  return () => scramble((counter = (counter + 0x9e3779b9) | 0)) / 2 ** 32;
}

/** The multipliers are those of MurmurHash3's finalizer. */
function scramble(bits: number): number {
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
