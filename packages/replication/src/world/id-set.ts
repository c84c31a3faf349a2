/** A set of ids that only grows. Neighbours share an entry, since a room may live for millions. */
export class IdSet {
  /** By the id over 32, a bit for each remainder. */
  readonly words: Map<number, number> = new Map();

  add(id: number): void {
    const word = Math.floor(id / 32);
    this.words.set(word, (this.words.get(word) ?? 0) | (1 << (id % 32)));
  }

  has(id: number): boolean {
    return ((this.words.get(Math.floor(id / 32)) ?? 0) & (1 << (id % 32))) !== 0;
  }
}
