import { randomInt } from "node:crypto";

/** The log starts anew once it has this many entries more than twice what it needs. */
const SLACK = 1024;

/**
 * The ids of the resources in the order in which they changed. A client that holds the manifest up to
 * a position needs only what comes after, whether it is new, connected or back from a drop.
 */
export class ChangeLog {
  /** Positions of another edition mean nothing here. */
  edition: number = newEdition();
  #ids: number[] = [];
  #newestAt = new Map<number, number>();

  get length(): number {
    return this.#ids.length;
  }

  add(id: number): void {
    this.#newestAt.set(id, this.#ids.push(id) - 1);
  }

  /** Undefined if that resource has changed again since. */
  idAt(position: number): number | undefined {
    const id = this.#ids[position]!;
    return this.#newestAt.get(id) === position ? id : undefined;
  }

  compact(present: ReadonlyMap<number, unknown>): void {
    if (this.length <= 2 * present.size + SLACK) return;
    this.edition = newEdition();
    this.#ids = [];
    this.#newestAt = new Map();
    for (const id of present.keys()) this.add(id);
  }
}

/** Always five bytes on the wire, so that a simulated link takes the same time in every run. */
function newEdition(): number {
  return randomInt(2 ** 28, 2 ** 35);
}
