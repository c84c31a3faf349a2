/** No packet names a frame that is more than this many before its own. */
export const MAX_AGE = 32;

/** The steps that an entity's tracks stood at in recent frames. Both ends keep one and read it alike. */
export class Versions {
  /** A ring, as long as it needs to be. Each version is a frame, and then a step for each track. */
  readonly numbers: number[] = [];
  /** Where the steps of the newest version start. */
  newest: number = -1;
  readonly #stride: number;

  constructor(trackCount: number) {
    this.#stride = 1 + trackCount;
  }

  /** Where the steps start that held in a frame, or -1. */
  find(frame: number): number {
    const { numbers, newest } = this;
    let at = newest;
    do {
      if (numbers[at - 1]! <= frame) return at;
      at += at === 1 ? numbers.length - this.#stride : -this.#stride;
    } while (at !== newest);
    return -1;
  }

  /** Begins the newest version as a copy of the one before, and returns where its steps start. */
  add(frame: number): number {
    const { numbers, newest } = this;
    const stride = this.#stride;
    if (newest > 0 && numbers[newest - 1]! >= frame) return newest;
    let at = newest > 0 ? this.#after(newest) : 1;
    // The oldest is needed until the one after it is old enough to stand in.
    if (newest < 0 || at === newest || numbers[this.#after(at) - 1]! > frame - MAX_AGE) {
      at = newest > 0 ? newest + stride : 1;
      for (let count = 0; count < stride; count++) numbers.push(0);
      for (let to = numbers.length - 1; to >= at - 1 + stride; to--)
        numbers[to] = numbers[to - stride]!;
    }
    numbers[at - 1] = frame;
    for (let track = 0; newest > 0 && track < stride - 1; track++)
      numbers[at + track] = numbers[newest + track]!;
    return (this.newest = at);
  }

  #after(at: number): number {
    return at + this.#stride > this.numbers.length ? 1 : at + this.#stride;
  }
}
