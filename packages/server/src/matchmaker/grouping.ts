export interface Rated {
  readonly rating: number;
  /** How many seats it needs. */
  readonly size: number;
}

/** Parties in order of rating, among which it finds those that fill a room. */
export class Grouping<Party extends Rated> {
  readonly #seats: number;
  /** Apart by size, so that no search walks past many parties that cannot fit. */
  readonly #bySize: Map<number, Party[]> = new Map();

  constructor(seats: number, parties: readonly Party[]) {
    this.#seats = seats;
    for (const party of [...parties].sort((a, b) => a.rating - b.rating)) {
      if (!this.#bySize.has(party.size)) this.#bySize.set(party.size, []);
      this.#bySize.get(party.size)!.push(party);
    }
  }

  /**
   * Takes out the group with `first` in it whose ratings lie closest together, if they lie within
   * `range`. It also takes `first` out if there is none, since no later party has a wider range.
   */
  take(first: Party, range: number): Party[] | undefined {
    if (!this.#remove(first)) return undefined;
    const needed = this.#seats - first.size;
    const near = this.#nearest(first.rating, range, needed);
    const others = closestFill(near, first.rating, range, needed);
    for (const party of others ?? []) this.#remove(party);
    return others && [first, ...others];
  }

  /** As many of each size, on either side, as could be of use. */
  #nearest(rating: number, range: number, needed: number): Party[] {
    return [...this.#bySize]
      .flatMap(([size, parties]) => {
        const [at, count] = [indexOf(parties, rating), Math.floor(needed / size)];
        return parties.slice(Math.max(0, at - count), at + count);
      })
      .filter((party) => Math.abs(party.rating - rating) <= range)
      .sort((a, b) => a.rating - b.rating);
  }

  #remove(party: Party): boolean {
    const parties = this.#bySize.get(party.size)!;
    for (let at = indexOf(parties, party.rating); parties[at]?.rating === party.rating; at++) {
      if (parties[at] === party) return !!parties.splice(at, 1);
    }
    return false;
  }
}

/** Of the first party with at least this rating. */
function indexOf(sorted: readonly Rated[], rating: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]!.rating < rating) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The parties with exactly `needed` players that span the least, together with `rating`. */
function closestFill<Party extends Rated>(
  sorted: readonly Party[],
  rating: number,
  range: number,
  needed: number,
): Party[] | undefined {
  if (needed === 0) return [];
  let best: { run: Party[]; sums: bigint[]; span: number } | undefined;
  for (let start = 0; start < sorted.length; start++) {
    const lowest = Math.min(rating, sorted[start]!.rating);
    // Bit n of sums[count] says that some of the run's first `count` parties have n players.
    const sums = [1n];
    for (let end = start; end < sorted.length; end++) {
      const span = Math.max(rating, sorted[end]!.rating) - lowest;
      if (span > range || (best && span >= best.span)) break;
      sums.push(sums.at(-1)! | (sums.at(-1)! << BigInt(sorted[end]!.size)));
      if (has(sums.at(-1)!, needed)) best = { run: sorted.slice(start, end + 1), sums, span };
    }
    if (lowest === rating) break;
  }
  if (!best) return undefined;
  const chosen: Party[] = [];
  for (let at = best.run.length - 1; needed > 0; at--) {
    if (has(best.sums[at]!, needed)) continue;
    chosen.unshift(best.run[at]!);
    needed -= best.run[at]!.size;
  }
  return chosen;
}

const has = (sums: bigint, players: number): boolean => ((sums >> BigInt(players)) & 1n) === 1n;
