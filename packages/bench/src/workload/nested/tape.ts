/** Stands for one client's socket: it copies packets in, and allocates nothing for each. */
export class Tape {
  #bytes: Uint8Array = new Uint8Array(1024);
  #ends: number[] = [];
  length: number = 0;

  readonly write = (packet: Uint8Array): void => {
    const end = this.length + packet.length;
    if (end > this.#bytes.length) {
      const larger = new Uint8Array(2 * end);
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#bytes.set(packet, this.length);
    this.#ends.push((this.length = end));
  };

  equals(other: Tape): boolean {
    return (
      Buffer.compare(
        this.#bytes.subarray(0, this.length),
        other.#bytes.subarray(0, other.length),
      ) === 0
    );
  }

  /** They are valid until the next write. */
  packets(): Uint8Array[] {
    return this.#ends.map((end, at, ends) => this.#bytes.subarray(ends[at - 1] ?? 0, end));
  }

  clear(): void {
    this.#ends = [];
    this.length = 0;
  }
}
