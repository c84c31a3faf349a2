import { coordinate, monotonicMs, type Point, type Setup } from "./setup.ts";

/** A status is a step number above these bits, and its sender's seat within them. */
const SEAT_BITS = 6;
const SEAT_MASK = 2 ** SEAT_BITS - 1;

/** A client of one library. */
export interface Connection {
  send(x: number, y: number, status: number): void;
  entities?(): Iterable<Point>;
  onDatagrams?(): boolean;
  roundTripMs?(): number;
  download?(): Promise<Uint8Array>;
}

/** May be given a state more than once, and the player's own. */
export type OnState = (x: number, y: number, status: number) => void;

/** A state as 12 bytes, for the libraries that take bytes. */
export function packState(x: number, y: number, status: number): Buffer {
  const state = Buffer.allocUnsafe(12);
  state.writeFloatLE(x, 0);
  state.writeFloatLE(y, 4);
  state.writeUInt32LE(status, 8);
  return state;
}

export type Connect = (
  setup: Setup,
  port: number,
  room: string,
  onState: OnState,
) => Promise<Connection>;

/** Sends states, and checks and counts those that it gets. */
export class Player {
  readonly room: string;
  connection!: Connection;
  joinedAtMs: number = 0;
  statesSeen: number = 0;
  readonly #setup: Setup;
  readonly #seat: number;
  /** By seat, the newest status and its time. This player's own are those that it sent. */
  readonly #statuses: number[];
  readonly #times: number[];
  readonly #entityTimes: number[] = [];

  constructor(setup: Setup, index: number) {
    this.room = `room-${Math.floor(index / setup.roomSize)}`;
    this.#setup = setup;
    this.#seat = index % setup.roomSize;
    this.#statuses = new Array(setup.roomSize).fill(0);
    this.#times = new Array(setup.roomSize).fill(0);
  }

  move(): void {
    const step = (this.#statuses[this.#seat]! >> SEAT_BITS) + 1;
    const status = (step << SEAT_BITS) | this.#seat;
    const nowMs = Math.fround(monotonicMs() - this.#setup.originMs);
    this.#statuses[this.#seat] = status;
    this.#times[this.#seat] = nowMs;
    this.connection.send(coordinate(status), nowMs, status);
  }

  readonly onState: OnState = (x, y, status) => {
    const seat = status & SEAT_MASK;
    if (!(status > this.#statuses[seat]!)) return;
    if (x !== coordinate(status)) throw new Error(`State ${status} came with a wrong x, ${x}.`);
    this.#statuses[seat] = status;
    this.#times[seat] = y;
    this.statesSeen++;
  };

  entities(): Iterable<Point> {
    return this.connection.entities?.() ?? [];
  }

  /** How many entities have changed since the last call. */
  countChanges(): number {
    let index = 0;
    let changes = 0;
    for (const { y } of this.entities()) {
      if (this.#entityTimes[index] !== y) changes++;
      this.#entityTimes[index++] = y;
    }
    return changes;
  }

  /** When the oldest thing that it holds was set, so that no part of a room can starve unseen. */
  oldestTimeMs(): number {
    let oldest = Infinity;
    if (this.#setup.moving) {
      oldest = Math.min(...this.#times.filter((_, seat) => seat !== this.#seat));
    }
    let missing = this.#setup.entities ?? 0;
    for (const { y } of this.entities()) {
      // An entity that has never moved, like one that has not come, dates from the join.
      oldest = Math.min(oldest, y || this.joinedAtMs);
      missing--;
    }
    return missing > 0 ? Math.min(oldest, this.joinedAtMs) : oldest;
  }

  hasLastStateOf(other: Player): boolean {
    const seat = other.#seat;
    return (
      this.#statuses[seat] === other.#statuses[seat] && this.#times[seat] === other.#times[seat]
    );
  }
}
