/** Reads the types under "Bits" in docs/protocol.md, one bit at a time. */
export class Bits {
  position = 0;

  constructor(private readonly source: Uint8Array) {}

  get left() {
    return this.source.length * 8 - this.position;
  }

  bit() {
    if (this.left < 1) throw new Error("The message ends inside a field.");
    const at = this.position++;
    return ((this.source[at >> 3] >> (at & 7)) & 1) === 1;
  }

  uint(width) {
    let value = 0;
    for (let place = 0; place < width; place++) if (this.bit()) value += 2 ** place;
    return value;
  }

  f32() {
    return new Float32Array(Uint32Array.of(this.uint(32)).buffer)[0];
  }

  f64() {
    return new Float64Array(Uint32Array.of(this.uint(32), this.uint(32)).buffer)[0];
  }

  varUint() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += this.uint(7) * scale;
      if (!this.bit()) return value;
    }
  }

  varInt() {
    const folded = this.varUint();
    return folded % 2 === 0 ? folded / 2 : -(folded + 1) / 2;
  }

  bytes(length = this.varUint()) {
    return Uint8Array.from(this.repeat(length, () => this.uint(8)));
  }

  text() {
    return new TextDecoder("utf-8", { fatal: true }).decode(this.bytes());
  }

  rest() {
    return this.bytes(Math.floor(this.left / 8));
  }

  repeat(count, readItem) {
    const items = [];
    while (items.length < count) items.push(readItem());
    return items;
  }

  /** Fails unless only padding is left, which shows that every field had the right width. */
  end() {
    if (this.left >= 8 || this.uint(this.left) !== 0) throw new Error("Bits are left over.");
  }
}

export const bitsNeededFor = (highest) => (highest === 0 ? 0 : highest.toString(2).length);
