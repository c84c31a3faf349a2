import { bitsToFloat } from "./numbers.ts";
import { checkOffset, outOfRange, trailingBytes, truncated } from "./protocol-error.ts";
import { decodeUtf8 } from "./utf8.ts";

/** Reads what a `BitWriter` wrote. Reading past the end throws `TRUNCATED`. */
export class BitReader {
  readonly #bytes: Uint8Array;
  #position: number;

  constructor(bytes: Uint8Array, offset: number = 0) {
    checkOffset(offset);
    this.#bytes = bytes;
    this.#position = offset * 8;
  }

  get bitsLeft(): number {
    return this.#bytes.length * 8 - this.#position;
  }

  bool(): boolean {
    return this.uint(1) === 1;
  }

  uint(bits: number): number {
    if (bits >>> 0 > 32) outOfRange("bits", bits, "0 to 32");
    if (bits > this.bitsLeft) truncated();
    const bytes = this.#bytes;
    const skipped = this.#position & 7;
    let at = this.#position >>> 3;
    let value = bits === 0 ? 0 : bytes[at]! >>> skipped;
    for (let have = 8 - skipped; have < bits; have += 8) value |= bytes[++at]! << have;
    this.#position += bits;
    return bits === 32 ? value >>> 0 : value & ~(-1 << bits);
  }

  float32(): number {
    return bitsToFloat(this.uint(32));
  }

  varUint(): number {
    let value = 0;
    for (let scale = 1; scale < 2 ** 53; scale *= 0x80) {
      const group = this.uint(8);
      value += (group & 0x7f) * scale;
      if (value > Number.MAX_SAFE_INTEGER) break;
      if (group < 0x80) return value;
    }
    return outOfRange("varUint", value, "53 bits");
  }

  varInt(): number {
    const value = this.varUint();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  /** A copy. A length that the input does not hold is refused before memory is taken for it. */
  bytes(): Uint8Array {
    const length = this.varUint();
    if (length * 8 > this.bitsLeft) truncated();
    const value = new Uint8Array(length);
    for (let at = 0; at < length; at++) value[at] = this.uint(8);
    return value;
  }

  text(): string {
    return decodeUtf8(this.bytes());
  }

  /** Throws `TRAILING_BYTES` if more than the last byte's padding is left. */
  end(): void {
    if (this.bitsLeft >= 8) trailingBytes();
  }
}
