import { coordinate, monotonicMs, type Point, type Setup } from "./setup.ts";

/** Does not depend on the order, which libraries are free to choose. */
export function checksum(points: Iterable<Point>): number {
  const floats = new Float32Array(2);
  const words = new Int32Array(floats.buffer);
  let sum = 0;
  for (const { x, y } of points) {
    floats[0] = x;
    floats[1] = y;
    sum = (sum + Math.imul(words[0]! ^ Math.imul(words[1]!, 0x85ebca6b), 0xc2b2ae35)) | 0;
  }
  return sum;
}

/** The game logic of one room: it moves the library's own entity objects. */
export class World {
  steps: number = 0;
  frozen: boolean = false;
  /** Shuffled, so that those that change together do not have neighbouring ids. */
  readonly entities: Point[];
  readonly #setup: Setup;
  #moves: number = 0;

  constructor(setup: Setup, spawn: (index: number, start: Point) => Point) {
    this.#setup = setup;
    this.entities = Array.from({ length: setup.entities ?? 0 }, (_, index) =>
      spawn(index, { x: coordinate(Math.imul(index, index + 7919)), y: 0 }),
    ).sort((a, b) => a.x - b.x);
  }

  step(): void {
    if (this.frozen) return;
    const { changing = 0, originMs } = this.#setup;
    const nowMs = Math.fround(monotonicMs() - originMs);
    for (let count = 0; count < changing; count++) {
      const entity = this.entities[this.#moves % this.entities.length]!;
      entity.x = coordinate(-++this.#moves);
      entity.y = nowMs;
    }
    this.steps++;
  }

  checksums(): number[] {
    return [checksum(this.entities)];
  }
}
