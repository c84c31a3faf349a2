import type { Clock } from "@rask/connection";
import type { Counters } from "../stats.ts";

interface Rates {
  readonly tickRate: number;
  readonly sendRate: number;
}

/** The two halves of a tick. */
interface Work {
  step(): void;
  send(withData: boolean): void;
}

/** Ticks that are overdue by more than this are given up, so that a frozen process does not race. */
const MAX_DEBT_MS = 1000;
/** While catching up, state is sent at least every so many ticks. */
const MAX_UNSENT_TICKS = 4;

/** One timer for many rooms. Each tick has its own due time, so lateness does not add up. */
export class Ticker {
  readonly #rates: Rates;
  readonly #clock: Clock;
  readonly #counters: Counters;
  readonly #work: Work;
  #cancel: (() => void) | undefined;
  #dueAt: number = 0;
  /** Grows by `sendRate` a tick. A send costs `tickRate`. */
  #sendCredit: number = 0;
  #unsentTicks: number = 0;
  #lastEndedAt: number = 0;

  constructor(rates: Rates, clock: Clock, counters: Counters, work: Work) {
    this.#rates = rates;
    this.#clock = clock;
    this.#counters = counters;
    this.#work = work;
  }

  start(): void {
    if (this.#cancel) return;
    this.#dueAt = this.#clock.now();
    this.#sendCredit = this.#rates.tickRate - this.#rates.sendRate;
    this.#scheduleNext(this.#dueAt);
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #scheduleNext(nowMs: number): void {
    const { tickRate } = this.#rates;
    if (nowMs - this.#dueAt > MAX_DEBT_MS) this.#dueAt = nowMs;
    this.#dueAt += 1000 / tickRate;
    // One tick a turn, so that sockets are read between the ticks of a catch-up.
    this.#cancel = this.#clock.schedule(Math.max(0, this.#dueAt - nowMs), () => this.#tick());
  }

  #tick(): void {
    const { tickRate, sendRate } = this.#rates;
    const nowMs = this.#clock.now();
    this.#scheduleNext(nowMs);
    const isBehind = this.#dueAt <= nowMs;
    this.#work.step();
    // Sending less makes up time only if it is the sending that takes it.
    const isQuick = this.#clock.now() - this.#lastEndedAt < 1000 / tickRate / 2;
    const skips = isBehind && isQuick && ++this.#unsentTicks < MAX_UNSENT_TICKS;
    this.#sendCredit += sendRate;
    const withData = this.#sendCredit >= tickRate && !skips;
    if (withData) {
      this.#sendCredit %= tickRate;
      this.#unsentTicks = 0;
    }
    this.#work.send(withData);
    this.#lastEndedAt = this.#clock.now();
    this.#counters.ticks++;
    this.#counters.tickSeconds += (this.#lastEndedAt - nowMs) / 1000;
  }
}
