import { checkClock, type Clock } from "./clock.ts";
import { type Conditions, IDEAL, withChanges } from "./conditions.ts";
import { createLink, type Link } from "./link.ts";
import { createRandom } from "./random.ts";

export type Direction = "outgoing" | "incoming";
export type LinkPair = Readonly<Record<Direction, Link>>;
type Deliver = (bytes: Uint8Array) => void;

/** The conditions in each direction of a path, and the open connections that they apply to. */
export class BothWays {
  readonly pairs = new Set<LinkPair>();
  readonly #clock: Clock;
  readonly #random: () => number;
  readonly #conditions: Record<Direction, Readonly<Required<Conditions>>>;

  constructor(options: Conditions & { clock: Clock; seed?: number }) {
    checkClock(options?.clock);
    const { clock, seed = 1, ...initial } = options;
    const both = withChanges(IDEAL, initial);
    this.#clock = clock;
    this.#random = createRandom(seed);
    this.#conditions = { outgoing: both, incoming: both };
  }

  open(ordered: boolean, outgoing: Deliver, incoming: Deliver): LinkPair {
    const link = (way: Direction, deliver: Deliver): Link => {
      const seed = this.#random() * 2 ** 32;
      return createLink({ clock: this.#clock, seed, ordered, ...this.#conditions[way] }, deliver);
    };
    const pair = { outgoing: link("outgoing", outgoing), incoming: link("incoming", incoming) };
    this.pairs.add(pair);
    return pair;
  }

  close(pair: LinkPair): void {
    pair.outgoing.close();
    pair.incoming.close();
    this.pairs.delete(pair);
  }

  set(changes: Conditions, direction?: Direction): void {
    for (const way of direction ? [direction] : (["outgoing", "incoming"] as const)) {
      this.#conditions[way] = withChanges(this.#conditions[way], changes);
      for (const pair of this.pairs) pair[way].set(changes);
    }
  }
}
