import { setImmediate } from "node:timers/promises";
import type { VirtualClock } from "@rask/netsim";
import { TestError } from "./test-error.ts";

interface Wait {
  readonly deadlineMs: number;
  readonly isMet: () => boolean;
  readonly resolve: (isMet: boolean) => void;
  readonly reject: (error: unknown) => void;
}

/** How long a promise of a client or the server may keep the clock running: ten minutes. */
const AWAITED_MS = 600_000;

/** Node's own queues get a turn this often, or `process.nextTick` and a runner's timeout would starve. */
const SLICE_MS = 100;

/** Runs the clock for as long as anything waits for it, and stops it at game code's first exception. */
export class ClockDriver {
  readonly #clock: VirtualClock;
  readonly #waits = new Set<Wait>();
  readonly #failures: unknown[] = [];
  /** A wait has begun or ended since the clock was last started. */
  #hasNews = false;
  #isRunning = false;

  constructor(clock: VirtualClock) {
    this.#clock = clock;
  }

  fail(error: unknown): void {
    this.#failures.push(error);
  }

  /** Resolves to whether the condition came true within the time. */
  run(durationMs: number, isMet: () => boolean): Promise<boolean> {
    return new Promise((resolve, reject) => {
      if (typeof durationMs !== "number" || !(durationMs >= 0 && durationMs < Infinity)) {
        throw new TestError("INVALID_ARGUMENT", `Expected milliseconds, not ${durationMs}.`);
      }
      this.#waits.add({ deadlineMs: this.#clock.now() + durationMs, isMet, resolve, reject });
      this.#hasNews = true;
      if (!this.#isRunning) void this.#runClock();
    });
  }

  async settle<Result>(promise: PromiseLike<Result>, timeoutMs = AWAITED_MS): Promise<Result> {
    let isSettled = false;
    const note = (): boolean => (isSettled = true);
    promise.then(note, note);
    if (await this.run(timeoutMs, () => isSettled)) return promise;
    throw new TestError("TIMED_OUT", `A promise did not settle in ${timeoutMs} virtual ms.`);
  }

  /** The same promise, which runs the clock once it is awaited. It would hang otherwise. */
  driving<Result>(promise: Promise<Result>): Promise<Result> {
    let settled: Promise<Result> | undefined;
    const start = (): Promise<Result> => (settled ??= this.settle(promise));
    return {
      then: (...handlers) => start().then(...handlers),
      // A bot's `request(...).catch(...)` awaits nothing.
      catch: (handler) => this.driving(promise.catch(handler)),
      finally: (handler) => this.driving(promise.finally(handler)),
      [Symbol.toStringTag]: "Promise",
    };
  }

  async #runClock(): Promise<void> {
    const clock = this.#clock;
    this.#isRunning = true;
    let turnAtMs = clock.now() + SLICE_MS;
    while (this.#waits.size > 0) {
      let nextMs = clock.now() + SLICE_MS;
      for (const { deadlineMs } of this.#waits) nextMs = Math.min(nextMs, deadlineMs);
      this.#hasNews = false;
      // Those whose wait has ended go on before the next timer, since promises settle first.
      await clock
        .advanceAsync(Math.max(0, nextMs - clock.now()), () => this.#endWaits(false))
        .catch((error: unknown) => this.fail(error));
      if (this.#endWaits(!this.#hasNews) && clock.now() < turnAtMs) continue;
      turnAtMs = clock.now() + SLICE_MS;
      await setImmediate();
    }
    this.#isRunning = false;
  }

  /** Returns whether the clock must stop. */
  #endWaits(hasRunOut: boolean): boolean {
    const failures = this.#waits.size > 0 ? this.#failures.splice(0) : [];
    for (const wait of this.#waits) {
      try {
        if (failures.length > 0) throw failures[0];
        if (wait.isMet()) wait.resolve(true);
        else if (hasRunOut && wait.deadlineMs <= this.#clock.now()) wait.resolve(false);
        else continue;
      } catch (error) {
        wait.reject(error);
      }
      this.#waits.delete(wait);
      this.#hasNews = true;
    }
    return this.#hasNews;
  }
}
