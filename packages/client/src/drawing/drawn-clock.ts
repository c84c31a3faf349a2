/** How fast the picture makes up for a stall. */
export const CATCH_UP_SPEED = 2;
/** A picture that is further behind than this jumps. */
const MAX_BEHIND_MS = 1000;

/**
 * The moment of the drawn timeline, in ticks. It waits for news that is late and then hurries, so
 * nothing that has arrived is skipped. `view` is always the moment that would be drawn without stalls.
 */
export class DrawnClock {
  newest: number;
  readonly #tickMs: number;
  readonly #ticksPerFrame: number;
  /** Where it stood when the newest packet came. */
  #tick: number;
  #atMs: number;

  constructor(tickRate: number, sendRate: number, newest: number, view: number, nowMs: number) {
    this.newest = newest;
    this.#tickMs = 1000 / tickRate;
    this.#ticksPerFrame = tickRate / sendRate;
    this.#tick = Math.min(view, newest);
    this.#atMs = nowMs;
  }

  tickAt(view: number, nowMs: number): number {
    const hurried = this.#tick + (CATCH_UP_SPEED * (nowMs - this.#atMs)) / this.#tickMs;
    const isLost = (view - hurried) * this.#tickMs > MAX_BEHIND_MS;
    return Math.min(this.newest, Math.max(this.#tick, isLost ? view : Math.min(view, hurried)));
  }

  arrived(tick: number, view: number, nowMs: number): void {
    const reached = this.tickAt(view, nowMs);
    // A room in which nothing changes sends nothing, and there is nothing to make up for.
    const quietUntil =
      reached < this.newest ? -Infinity : Math.min(view, tick - this.#ticksPerFrame);
    this.#tick = Math.max(reached, quietUntil);
    this.#atMs = nowMs;
    this.newest = tick;
  }
}
