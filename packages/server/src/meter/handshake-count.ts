/** The unfinished handshakes of each address. */
export class HandshakeCount {
  readonly #max: number;
  readonly #counts: Map<string, number> = new Map();

  constructor(max: number) {
    this.#max = max;
  }

  /** Returns a function that ends the handshake, or undefined if the address has too many. */
  begin(address: string): (() => void) | undefined {
    const counts = this.#counts;
    const count = counts.get(address) ?? 0;
    if (count >= this.#max) return undefined;
    counts.set(address, count + 1);
    let ended = false;
    return () => {
      if (ended) return;
      ended = true;
      const left = counts.get(address)! - 1;
      if (left > 0) counts.set(address, left);
      else counts.delete(address);
    };
  }
}
