import { RaskError } from "@rask/connection";
import { guarded } from "@rask/connection/internal-server";

interface Timer {
  dueMs: number;
  readonly intervalMs: number | undefined;
  readonly callback: () => unknown;
}

/** A tick's time is a multiple of a fraction, so it can fall a hair short of a whole number. */
const ROUNDING_MS = 1e-6;

/** Timers on a room's own time. Each runs on the first tick that is not early, once a tick at most. */
export class RoomTimers {
  readonly #timers: Set<Timer> = new Set();
  readonly #report: (error: unknown) => void;
  #nowMs: number;

  constructor(nowMs: number, report: (error: unknown) => void) {
    this.#nowMs = nowMs;
    this.#report = report;
  }

  add(delayMs: number, repeats: boolean, callback: () => unknown): () => void {
    if (!(delayMs >= 0) || typeof callback !== "function") {
      throw new RaskError("BAD_CALL", "A timer takes milliseconds from 0 up, then a function.");
    }
    const timer = {
      dueMs: this.#nowMs + delayMs,
      intervalMs: repeats ? delayMs : undefined,
      callback,
    };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  run(nowMs: number): void {
    this.#nowMs = nowMs;
    if (this.#timers.size === 0) return;
    const due = [...this.#timers].filter(({ dueMs }) => dueMs <= nowMs + ROUNDING_MS);
    for (const timer of due.sort((a, b) => a.dueMs - b.dueMs)) {
      if (!this.#timers.has(timer)) continue;
      if (timer.intervalMs === undefined) this.#timers.delete(timer);
      else timer.dueMs += timer.intervalMs;
      guarded(this.#report, timer.callback);
    }
  }

  clear(): void {
    this.#timers.clear();
  }
}
