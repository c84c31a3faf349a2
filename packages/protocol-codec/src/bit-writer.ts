import { floatToBits } from "./numbers.ts";
import { outOfRange } from "./protocol-error.ts";
import { encodeUtf8 } from "./utf8.ts";

/** Packs values into bits, lowest bit first, in a buffer that grows and can be used again. */
export class BitWriter {
  #bytes: Uint8Array = new Uint8Array(128);
  #view: DataView = new DataView(this.#bytes.buffer);
  /** The bits that do not fill a word yet. */
  #word: number = 0;
  #bitLength: number = 0;

  get bitLength(): number {
    return this.#bitLength;
  }

  reset(): void {
    this.#word = this.#bitLength = 0;
  }

  bool(value: boolean): void {
    this.#put(value ? 1 : 0, 1);
  }

  /** An unsigned integer of 0 to 32 bits. */
  uint(value: number, bits: number): void {
    if (value >>> 0 !== value || bits >>> 0 > 32 || (bits < 32 && value >>> bits !== 0)) {
      outOfRange("uint", value, `${bits} bits`);
    }
    this.#put(value | 0, bits);
  }

  float32(value: number): void {
    this.#put(floatToBits("float32", value), 32);
  }

  /** A safe integer from 0 up, in groups of seven bits, each with a bit that says more follow. */
  varUint(value: number): void {
    if (!Number.isSafeInteger(value) || value < 0) outOfRange("varUint", value, "53 bits");
    for (; value > 0x7f; value = Math.floor(value / 0x80)) this.#put((value & 0x7f) | 0x80, 8);
    this.#put(value, 8);
  }

  /** A signed integer as a `varUint`: 0, -1, 1, -2 become 0, 1, 2, 3. */
  varInt(value: number): void {
    if (!Number.isInteger(value)) outOfRange("varInt", value, "an integer");
    this.varUint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  /** The length as a `varUint`, then the bytes. */
  bytes(value: Uint8Array): void {
    this.varUint(value.length);
    for (let at = 0; at < value.length; at++) this.#put(value[at]!, 8);
  }

  /** UTF-8, as `bytes`. */
  text(value: string): void {
    this.bytes(encodeUtf8(value));
  }

  /** Pads with zeros to a multiple of 32 bits. */
  align(): void {
    this.#put(0, -this.#bitLength & 31);
  }

  /** Copies bits that another writer wrote before its last `align`. */
  append(source: BitWriter, startBit: number, bits: number): void {
    if (startBit < 0 || startBit + bits > (source.bitLength & ~31)) {
      outOfRange("append", startBit, "the source's aligned bits");
    }
    // A writer from another copy of this package has other private fields.
    const view = #view in source ? source.#view : viewOf(source);
    // The first piece ends at a word's end, so all later ones start at a word's start.
    for (let skip = startBit & 31, at = (startBit >>> 5) << 2; bits > 0; skip = 0, at += 4) {
      const count = Math.min(bits, 32 - skip);
      this.#put((view.getInt32(at, true) >> skip) & (-1 >>> (32 - count)), count);
      bits -= count;
    }
  }

  /** All that was written, padded to a whole byte. The view is valid until the next write. */
  finish(): Uint8Array {
    this.#store(this.#word);
    return new Uint8Array(this.#view.buffer, 0, (this.#bitLength + 7) >>> 3);
  }

  #put(value: number, bits: number): void {
    const used = this.#bitLength & 31;
    let word = this.#word | (value << used);
    if (used + bits >= 32) {
      this.#store(word);
      // A shift count is taken modulo 32, so a value that filled the word alone needs its own case.
      word = used === 0 ? 0 : value >>> (32 - used);
    }
    this.#word = word;
    this.#bitLength += bits;
  }

  #store(word: number): void {
    const at = (this.#bitLength >>> 5) << 2;
    if (at === this.#bytes.length) this.#grow();
    this.#view.setInt32(at, word, true);
  }

  #grow(): void {
    const bytes = new Uint8Array(this.#bytes.length * 2);
    bytes.set(this.#bytes);
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer);
  }
}

function viewOf(writer: BitWriter): DataView {
  const { buffer, byteOffset, length } = writer.finish();
  return new DataView(buffer, byteOffset, length);
}
