import { checkRange, NetsimError } from "./error.ts";
import { Timeline } from "./timeline.ts";

export interface Clock {
  /** In milliseconds. */
  now(): number;
  /** Calls back once, later. The result cancels. */
  schedule(delayMs: number, callback: () => void): () => void;
}

interface Timer {
  dueMs: number;
  callback: () => void;
}

/** More timers than this at one instant are taken for a loop that would never end. */
const MAX_TIMERS_AT_ONCE = 1_000_000;

/**
 * Only a real timer could wait for a chain of promises of any length, and a test may have faked
 * those. This many turns is far more than ordinary async code needs.
 */
const PROMISE_TURNS = 100;

/** A clock that moves only when told to. */
export class VirtualClock implements Clock {
  readonly #timers = new Timeline<Timer>();
  readonly #work = new Set<Promise<unknown>>();
  #nowMs: number;
  #firedAtOnce = 0;
  #advancing = false;

  constructor(startMs = 0) {
    checkRange("startMs", startMs, 0, Number.MAX_VALUE);
    this.#nowMs = startMs;
  }

  /** How many timers wait. Zero after a shutdown shows that none has leaked. */
  get pendingTimers(): number {
    return this.#timers.size;
  }

  now(): number {
    return this.#nowMs;
  }

  /** A negative delay counts as zero, so a deadline in the past needs no care. */
  schedule(delayMs: number, callback: () => void): () => void {
    checkRange("delayMs", delayMs, -Infinity, Infinity);
    const timer = { dueMs: this.#nowMs + Math.max(delayMs, 0), callback };
    this.#timers.add(timer);
    return () => this.#timers.remove(timer);
  }

  /** `advanceAsync` stands still until this has settled, so that real work takes no virtual time. */
  waitFor(work: Promise<unknown>): void {
    const done = (): boolean => this.#work.delete(settled);
    const settled = work.then(done, done);
    this.#work.add(settled);
  }

  /** Runs the timers that fall due, each at its own time, those that they set included. */
  advance(durationMs: number): void {
    const endMs = this.#begin(durationMs);
    try {
      while (this.#step(endMs));
    } finally {
      this.#advancing = false;
    }
  }

  /** The same, and lets promises settle before each timer. It ends early once `until` is true. */
  async advanceAsync(durationMs: number, until?: () => boolean): Promise<void> {
    const endMs = this.#begin(durationMs);
    try {
      do {
        if (this.#work.size > 0) await Promise.all(this.#work);
        for (let turn = 0; turn < PROMISE_TURNS; turn++) await undefined;
      } while (this.#work.size > 0 || (!until?.() && this.#step(endMs)));
    } finally {
      this.#advancing = false;
    }
  }

  #begin(durationMs: number): number {
    checkRange("durationMs", durationMs, 0, Number.MAX_VALUE);
    if (this.#advancing) {
      throw new NetsimError(
        "CLOCK_BUSY",
        "The clock is already advancing. Await advanceAsync, and do not advance from a timer.",
      );
    }
    this.#advancing = true;
    this.#firedAtOnce = 0;
    return this.#nowMs + durationMs;
  }

  #step(endMs: number): boolean {
    const timer = this.#timers.first;
    if (!timer || timer.dueMs > endMs) {
      this.#nowMs = endMs;
      return false;
    }
    if (timer.dueMs > this.#nowMs) this.#firedAtOnce = 0;
    if (++this.#firedAtOnce > MAX_TIMERS_AT_ONCE) {
      throw new NetsimError(
        "TIMER_LOOP",
        `Time cannot pass ${this.#nowMs} ms: a timer keeps setting another with no delay.`,
      );
    }
    this.#timers.removeFirst();
    this.#nowMs = timer.dueMs;
    timer.callback();
    return true;
  }
}

export function checkClock(clock: Clock): void {
  if (typeof clock?.now !== "function" || typeof clock.schedule !== "function") {
    throw new NetsimError("INVALID_OPTION", "clock must have now() and schedule()");
  }
}
