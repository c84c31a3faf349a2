/** No packet names a frame that is more than this many before its own. */
export const MAX_AGE = 32;
/** Old versions are dropped so many at a time. */
const BATCH = 8;

/** The steps that an entity's tracks stood at in recent frames. Both ends keep one and read it alike. */
export class Versions {
  /** Oldest first: a frame, and then a step for each track. */
  readonly numbers: number[] = [];
  readonly #stride: number;

  constructor(trackCount: number) {
    this.#stride = 1 + trackCount;
  }

  /** Where the steps of the newest version start in `numbers`. */
  get newest(): number {
    return this.numbers.length - this.#stride + 1;
  }

  /** Where the steps start that held in a frame, or -1. */
  find(frame: number): number {
    const { numbers } = this;
    for (let at = this.newest; at > 0; at -= this.#stride) if (numbers[at - 1]! <= frame) return at;
    return -1;
  }

  /** Begins the newest version as a copy of the one before, and returns where its steps start. */
  add(frame: number): number {
    const { numbers } = this;
    const stride = this.#stride;
    const batch = BATCH * stride;
    if (numbers.length > batch && numbers[batch]! <= frame - MAX_AGE) {
      numbers.copyWithin(0, batch).length -= batch;
    }
    const last = numbers.length - stride;
    if (last >= 0 && numbers[last]! >= frame) return last + 1;
    numbers.push(frame);
    for (let at = 1; at < stride; at++) numbers.push(last < 0 ? 0 : numbers[last + at]!);
    return this.newest;
  }
}
