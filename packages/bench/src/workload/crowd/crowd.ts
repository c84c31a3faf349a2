import { createRandom } from "@rask/netsim";
import type { Point } from "../setup.ts";
import { checksum } from "../world.ts";

export const CROWD_RATE = 20;
export const BODIES = 1000;
export const SIDE_CM = 20_000;
/** A player sees 60 bodies on average. No two bodies can be exactly this far apart. */
export const RADIUS_CM = 2950.5;
export const DIRECTIONS = 8;
/** The chance in each tick that a body or player turns: once in two seconds. */
export const TURN_CHANCE = 0.5 / CROWD_RATE;

const CM_PER_TICK = 140 / CROWD_RATE;

/** The library's own object, and where it stands, in whole centimetres. */
export interface Walker<Body> extends Readonly<Point> {
  readonly body: Body;
}

class Stroller<Body> implements Walker<Body> {
  readonly body: Body;
  x: number;
  y: number;
  #exactX: number;
  #exactY: number;
  #stepX: number = 0;
  #stepY: number = 0;

  constructor(body: Body, x: number, y: number) {
    this.body = body;
    this.x = this.#exactX = x;
    this.y = this.#exactY = y;
  }

  /** A share of a full turn. */
  head(turns: number): void {
    this.#stepX = CM_PER_TICK * Math.cos(2 * Math.PI * turns);
    this.#stepY = CM_PER_TICK * Math.sin(2 * Math.PI * turns);
  }

  step(): void {
    if (Math.abs(this.#exactX + this.#stepX - SIDE_CM / 2) > SIDE_CM / 2) this.#stepX *= -1;
    if (Math.abs(this.#exactY + this.#stepY - SIDE_CM / 2) > SIDE_CM / 2) this.#stepY *= -1;
    this.x = Math.round((this.#exactX += this.#stepX));
    this.y = Math.round((this.#exactY += this.#stepY));
  }
}

export function areNear(a: Point, b: Point): boolean {
  const dx = a.x - b.x;
  const dy = a.y - b.y;
  return dx * dx + dy * dy <= RADIUS_CM * RADIUS_CM;
}

/** The game logic: bodies walk at 1.4 m/s in a square, and turn by chance or as their players say. */
export class Crowd<Body> {
  steps: number = 0;
  frozen: boolean = false;
  readonly #walkers: Stroller<Body>[] = [];
  /** Those of the players come after the others, in the order in which they joined. */
  readonly #firstPlayer: number;
  readonly #place: (body: Body, xCm: number, yCm: number) => void;
  readonly #random = createRandom(1);

  constructor(
    players: number,
    spawn: () => Body,
    place: (body: Body, xCm: number, yCm: number) => void,
  ) {
    this.#firstPlayer = BODIES - players;
    this.#place = place;
    while (this.#walkers.length < this.#firstPlayer) this.#add(spawn());
  }

  get walkers(): readonly Walker<Body>[] {
    return this.#walkers;
  }

  /** Adds a player's body, and what takes that player's inputs. */
  join(body: Body): [walker: Walker<Body>, steer: (direction: number) => void] {
    const walker = this.#add(body);
    let held = -1;
    const steer = (direction: number): void => {
      if (direction !== held) walker.head((held = direction) / DIRECTIONS);
    };
    return [walker, steer];
  }

  step(): void {
    // All start together, however long a library takes to let its players in.
    if (this.frozen || this.#walkers.length < BODIES) return;
    this.#walkers.forEach((walker, index) => {
      if (index < this.#firstPlayer && this.#random() < TURN_CHANCE) walker.head(this.#random());
      walker.step();
      this.#place(walker.body, walker.x, walker.y);
    });
    this.steps++;
  }

  /** Of what each player must see, found without any grid. */
  checksums(): number[] {
    return this.#walkers
      .slice(this.#firstPlayer)
      .map((player) => checksum(this.#walkers.filter((walker) => areNear(player, walker))));
  }

  #add(body: Body): Stroller<Body> {
    const anywhere = (): number => Math.round(SIDE_CM * this.#random());
    const walker = new Stroller(body, anywhere(), anywhere());
    walker.head(this.#random());
    this.#place(body, walker.x, walker.y);
    this.#walkers.push(walker);
    return walker;
  }
}
