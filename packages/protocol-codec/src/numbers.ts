// Making a DataView costs more than a whole state message, so floats pass through this one word.
// It holds nothing between calls.
const word = /* @__PURE__ */ new Int32Array(1);
const float = /* @__PURE__ */ new Float32Array(word.buffer);

export function floatToBits(value: number): number {
  float[0] = value;
  return word[0]!;
}

export function bitsToFloat(bits: number): number {
  word[0] = bits;
  return float[0]!;
}

/** NaN and the infinities are f32 values. A finite number that would become infinite is not. */
export function fitsFloat32(value: number): boolean {
  return (
    typeof value === "number" && (Number.isFinite(Math.fround(value)) || !Number.isFinite(value))
  );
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
