export const RESOURCE_NAME = "level.bin";

/** Seeded noise, which does not compress. */
export function resourceOf(length: number): Uint8Array {
  const words = new Int32Array(Math.ceil(length / 4));
  for (let index = 0, state = 1; index < words.length; index++) {
    state ^= state << 13;
    state ^= state >>> 17;
    words[index] = state ^= state << 5;
  }
  return new Uint8Array(words.buffer, 0, length);
}
