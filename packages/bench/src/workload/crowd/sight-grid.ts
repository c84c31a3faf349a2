import { areNear, BODIES, RADIUS_CM, SIDE_CM, type Walker } from "./crowd.ts";

/** With a border of empty cells, so that every cell in use has eight neighbours. */
const COLUMNS = Math.floor(SIDE_CM / RADIUS_CM) + 3;

function cellOf({ x, y }: Walker<unknown>): number {
  return (Math.floor(y / RADIUS_CM) + 1) * COLUMNS + Math.floor(x / RADIUS_CM) + 1;
}

interface Sight<Body> {
  readonly from: Walker<Body>;
  readonly view: { add(body: Body): void; remove(body: Body): void };
  /** The indexes of the walkers in view. */
  readonly shown: number[];
  /** By index, the last update in which a walker was near, or 0 if it is not in view. */
  readonly nearIn: Uint32Array;
}

/** The radius interest that a Colyseus game writes itself. A view hears only of who comes and goes. */
export class SightGrid<Body> {
  readonly #sights: Sight<Body>[] = [];
  readonly #firstInCell = new Int32Array(COLUMNS * COLUMNS);
  readonly #nextInCell = new Int32Array(BODIES);
  #updates: number = 0;

  watch(from: Walker<Body>, view: Sight<Body>["view"]): void {
    this.#sights.push({ from, view, shown: [], nearIn: new Uint32Array(BODIES) });
  }

  update(walkers: readonly Walker<Body>[]): void {
    this.#updates++;
    this.#firstInCell.fill(-1);
    walkers.forEach((walker, index) => {
      const cell = cellOf(walker);
      this.#nextInCell[index] = this.#firstInCell[cell]!;
      this.#firstInCell[cell] = index;
    });
    for (const sight of this.#sights) {
      this.#addNear(sight, walkers);
      this.#removeFar(sight, walkers);
    }
  }

  #addNear({ from, view, shown, nearIn }: Sight<Body>, walkers: readonly Walker<Body>[]): void {
    const corner = cellOf(from) - COLUMNS - 1;
    for (let near = 0; near < 9; near++) {
      const cell = corner + Math.floor(near / 3) * COLUMNS + (near % 3);
      for (let index = this.#firstInCell[cell]!; index >= 0; index = this.#nextInCell[index]!) {
        if (!areNear(from, walkers[index]!)) continue;
        if (nearIn[index] === 0) {
          shown.push(index);
          view.add(walkers[index]!.body);
        }
        nearIn[index] = this.#updates;
      }
    }
  }

  #removeFar({ view, shown, nearIn }: Sight<Body>, walkers: readonly Walker<Body>[]): void {
    for (let at = shown.length - 1; at >= 0; at--) {
      const index = shown[at]!;
      if (nearIn[index] === this.#updates) continue;
      nearIn[index] = 0;
      view.remove(walkers[index]!.body);
      shown[at] = shown.at(-1)!;
      shown.pop();
    }
  }
}
