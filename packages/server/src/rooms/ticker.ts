import type { Context } from "../context.ts";

/** Ticks that are overdue by more than this are given up, so that a frozen process does not race. */
const MAX_DEBT_MS = 1000;
/** While catching up, state is sent at least every so many ticks. */
const MAX_UNSENT_TICKS = 4;

/** One timer for all rooms. Each tick has its own due time, so lateness does not add up. */
export class Ticker {
  readonly #context: Context;
  readonly #step: (send: boolean) => void;
  #cancel: (() => void) | undefined;
  #dueAt: number = 0;
  /** Grows by `sendRate` a tick. A send costs `tickRate`. */
  #sendCredit: number = 0;
  #unsentTicks: number = 0;

  constructor(context: Context, step: (send: boolean) => void) {
    this.#context = context;
    this.#step = step;
  }

  start(): void {
    if (this.#cancel) return;
    this.#dueAt = this.#context.clock.now();
    this.#sendCredit = this.#context.tickRate - this.#context.sendRate;
    this.#scheduleNext(this.#dueAt);
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #scheduleNext(nowMs: number): void {
    const { clock, tickRate } = this.#context;
    if (nowMs - this.#dueAt > MAX_DEBT_MS) this.#dueAt = nowMs;
    this.#dueAt += 1000 / tickRate;
    // One tick a turn, so that sockets are read between the ticks of a catch-up.
    this.#cancel = clock.schedule(Math.max(0, this.#dueAt - nowMs), () => this.#tick());
  }

  #tick(): void {
    const { clock, tickRate, sendRate, counters, frames } = this.#context;
    const nowMs = clock.now();
    this.#scheduleNext(nowMs);
    const isBehind = this.#dueAt <= nowMs && ++this.#unsentTicks < MAX_UNSENT_TICKS;
    this.#sendCredit += sendRate;
    const send = this.#sendCredit >= tickRate && !isBehind;
    if (send) {
      this.#sendCredit %= tickRate;
      this.#unsentTicks = 0;
    }
    this.#step(send);
    frames.flush();
    counters.ticks++;
    counters.tickSeconds += (clock.now() - nowMs) / 1000;
  }
}
