import { outOfRange } from "./protocol-error.ts";

// Making a DataView costs more than a whole state message, so floats pass through this one word.
// It holds nothing between calls.
const word = /* @__PURE__ */ new Int32Array(1);
const float = /* @__PURE__ */ new Float32Array(word.buffer);

/** NaN and the infinities are f32 values. A finite number that would become infinite is not. */
export function floatToBits(field: string, value: number): number {
  if (typeof value !== "number") outOfRange(field, value, "f32");
  float[0] = value;
  const bits = word[0]!;
  const isInfinite = (bits & 0x7fffffff) === 0x7f800000;
  if (isInfinite && Number.isFinite(value)) outOfRange(field, value, "f32");
  return bits;
}

export function bitsToFloat(bits: number): number {
  word[0] = bits;
  return float[0]!;
}

export function checkUint32(field: string, value: number): void {
  if (typeof value !== "number" || value >>> 0 !== value) outOfRange(field, value, "u32");
}

export function readWord(bytes: Uint8Array, at: number): number {
  return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
}

export function writeWord(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value;
  bytes[at + 1] = value >> 8;
  bytes[at + 2] = value >> 16;
  bytes[at + 3] = value >> 24;
}
