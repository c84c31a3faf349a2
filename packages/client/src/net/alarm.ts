import type { Clock } from "@rask/connection";

/** One timer that can be brought forward. */
export class Alarm {
  #dueAt: number = Infinity;
  readonly #clock: Clock;
  readonly #ring: () => void;
  #cancel: (() => void) | undefined;

  constructor(clock: Clock, ring: () => void) {
    this.#clock = clock;
    this.#ring = ring;
  }

  /** Rings at `atMs`, unless it is set to ring sooner. */
  by(atMs: number): void {
    if (atMs >= this.#dueAt) return;
    this.stop();
    this.#dueAt = atMs;
    this.#cancel = this.#clock.schedule(Math.max(0, atMs - this.#clock.now()), () => {
      this.#dueAt = Infinity;
      this.#ring();
    });
  }

  isOverdue(nowMs: number, byMs: number): boolean {
    return nowMs - this.#dueAt > byMs;
  }

  stop(): void {
    this.#cancel?.();
    this.#dueAt = Infinity;
  }
}
