/**
 * Tracked packets, oldest first. The arrays double when they are full and never shrink, so
 * tracking a packet allocates nothing once the window has been used.
 */
export class PacketRing<Data> {
  /** The index of the oldest packet. */
  head = 0;
  length = 0;
  /** The size of the arrays less one. An index is taken modulo the size with it. */
  wrap = 3;
  numbers: number[] = [0, 0, 0, 0];
  sentMs: number[] = [NaN, NaN, NaN, NaN];
  data: (Data | undefined)[] = [undefined, undefined, undefined, undefined];

  /** Returns the index of a new place at the end. */
  push(): number {
    if (this.length > this.wrap) this.#grow();
    return (this.head + this.length++) & this.wrap;
  }

  /** Removes the oldest packet and returns its data. */
  shift(): Data {
    const { head, data } = this;
    const taken = data[head] as Data;
    data[head] = undefined;
    this.head = (head + 1) & this.wrap;
    this.length--;
    return taken;
  }

  /** Makes the packet that has `skipped` before it the oldest. The others keep their order. */
  bringForward(skipped: number): void {
    for (; skipped > 0; skipped--) {
      const at = (this.head + skipped) & this.wrap;
      const before = (at - 1) & this.wrap;
      for (const column of [this.numbers, this.sentMs, this.data] as unknown[][]) {
        const value = column[at];
        column[at] = column[before];
        column[before] = value;
      }
    }
  }

  // With each array repeated, the packets lie in one run from `head`.
  #grow(): void {
    const size = this.length;
    this.numbers = this.numbers.concat(this.numbers);
    this.sentMs = this.sentMs.concat(this.sentMs);
    this.data = [...this.data, ...this.data].fill(undefined, 0, this.head);
    this.data.fill(undefined, this.head + size);
    this.wrap = 2 * size - 1;
  }
}
