/** Of a double's upper word this keeps the exponent and six more bits, so a step is under 2%. */
const RANK_SHIFT = 14;
const DIGIT_BITS = 9;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;

/**
 * A radix sort by score, so its cost for each item does not grow with their number. Scores less than
 * 2% apart may count as equal, and equal ones keep their order. The views of a world share its tables.
 */
export class ScoreSorter {
  readonly #double: DataView = new DataView(new ArrayBuffer(8));
  readonly #starts: Int32Array = new Int32Array(DIGIT_MASK + 2);
  #ranks: Int32Array = new Int32Array(0);
  #spareRanks: Int32Array = new Int32Array(0);
  #count: number = 0;
  #lowest: number = 0;
  #highest: number = 0;
  #isSorted: boolean = true;

  /** Starts on so many items. */
  begin(count: number): void {
    if (this.#ranks.length < count) {
      this.#ranks = new Int32Array(2 * count);
      this.#spareRanks = new Int32Array(2 * count);
    }
    this.#count = 0;
    this.#isSorted = true;
  }

  /** Takes the next item's score, which is not below 0. */
  add(score: number): void {
    this.#double.setFloat64(0, score);
    const rank = this.#double.getInt32(0) >> RANK_SHIFT;
    if (this.#count === 0) this.#lowest = this.#highest = rank;
    if (rank > this.#lowest) this.#isSorted = false;
    else this.#lowest = rank;
    if (rank > this.#highest) this.#highest = rank;
    this.#ranks[this.#count++] = rank;
  }

  /** The items whose scores were added, highest first. It may return the same array. */
  sorted<Item>(items: Item[]): Item[] {
    const range = this.#isSorted ? 0 : this.#highest - this.#lowest;
    for (let shift = 0; range >> shift > 0; shift += DIGIT_BITS) {
      items = this.#byDigit(items, shift, Math.min(range >> shift, DIGIT_MASK));
    }
    return items;
  }

  #byDigit<Item>(items: Item[], shift: number, maxDigit: number): Item[] {
    const starts = this.#starts.fill(0, 0, maxDigit + 2);
    const ranks = this.#ranks;
    const sortedRanks = this.#spareRanks;
    const highest = this.#highest;
    const sorted = items.slice();
    for (let at = 0; at < items.length; at++) {
      starts[(((highest - ranks[at]!) >> shift) & DIGIT_MASK) + 1]!++;
    }
    for (let digit = 0; digit < maxDigit; digit++) starts[digit + 1]! += starts[digit]!;
    for (let at = 0; at < items.length; at++) {
      const to = starts[((highest - ranks[at]!) >> shift) & DIGIT_MASK]!++;
      sorted[to] = items[at]!;
      sortedRanks[to] = ranks[at]!;
    }
    this.#ranks = sortedRanks;
    this.#spareRanks = ranks;
    return sorted;
  }
}
