export const TICK_RATE = 30;
export const TICK_MS = 1000 / TICK_RATE;

/** The work, which is the same for every contestant. */
export interface Load {
  /** Names a game with server and client scripts of its own. Its clients give a `CommonReading`. */
  readonly game?: "crowd";
  readonly clients: number;
  readonly roomSize: number;
  /** Each client sends a new state every tick. */
  readonly moving?: boolean;
  /** The server's own entities in each room, and how many of them change every tick. */
  readonly entities?: number;
  readonly changing?: number;
  /** Clients sample the age of what they hold. */
  readonly aged?: boolean;
  /** Clients count as joined before they have the world or their lane. */
  readonly isCold?: boolean;
  /** The size of a resource that clients download when told to. */
  readonly resourceBytes?: number;
}

export interface Setup extends Load {
  readonly host: string;
  readonly datagrams: boolean;
  /** Times in states count from here, so that they fit a float32. */
  readonly originMs: number;
}

/** `y` is the time at which `x` was set. */
export interface Point {
  x: number;
  y: number;
}

/** The same in all processes of a machine. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

/** A float32 from 0 to 1,000 that follows from `seed` and uses all its bits. */
export function coordinate(seed: number): number {
  return Math.fround((Math.imul(seed + 1, 0x9e3779b1) >>> 0) * (1000 / 2 ** 32));
}

/** Calls back at a steady pace, in which lateness does not add up. Returns what stops it. */
export function repeat(intervalMs: number, callback: () => void): () => void {
  let dueAt = performance.now();
  let timer: NodeJS.Timeout;
  const schedule = (): void => {
    const nowMs = performance.now();
    dueAt = Math.max(dueAt + intervalMs, nowMs - TICK_MS);
    timer = setTimeout(ring, Math.max(0, Math.ceil(dueAt - nowMs)));
  };
  const ring = (): void => {
    schedule();
    callback();
  };
  schedule();
  return () => clearTimeout(timer);
}
