import type { Clock } from "@rask/connection";
import { Alarm } from "../net/alarm.ts";
import { CATCH_UP_SPEED } from "./drawn-clock.ts";
import type { PictureTime } from "./picture-time.ts";

interface Cue {
  readonly tick: number;
  /** It also waits for the news after its tick, if that is on its way. */
  readonly needsNext: boolean;
  readonly action: () => void;
}

/** How soon to look again at a cue that waits for news, which may never come. */
const POLL_MS = 50;

/** What is to happen when the picture comes to a tick, in order. */
export class Cues {
  readonly #clock: Clock;
  readonly #time: PictureTime;
  readonly #tickMs: number;
  readonly #alarm: Alarm;
  readonly #done: () => void;
  readonly #waiting: Cue[] = [];

  /** `done` follows each run. */
  constructor(clock: Clock, time: PictureTime, tickMs: number, done: () => void) {
    this.#clock = clock;
    this.#time = time;
    this.#tickMs = tickMs;
    this.#done = done;
    this.#alarm = new Alarm(clock, () => this.run());
  }

  /** `run` must follow. */
  add(tick: number, action: () => void, needsNext: boolean = false): void {
    this.#waiting.push({ tick, needsNext, action });
  }

  /** Makes all due, for when their ticks no longer mean anything. */
  hurry(): void {
    for (const cue of this.#waiting) Object.assign(cue, { tick: -Infinity });
  }

  runSoon(): void {
    this.#alarm.by(this.#clock.now());
  }

  run(): void {
    const waiting = this.#waiting;
    const nowMs = this.#clock.now();
    while (waiting.length > 0 && this.#waitMs(waiting[0]!, nowMs) === 0) waiting.shift()!.action();
    if (waiting.length > 0) this.#alarm.by(nowMs + this.#waitMs(waiting[0]!, nowMs));
    else this.#alarm.stop();
    this.#done();
  }

  #waitMs({ tick, needsNext }: Cue, nowMs: number): number {
    const time = this.#time;
    const shown = time.shownTick(nowMs);
    // An event can come without a state, in a room that stands still.
    const left = tick - (shown < time.newest ? shown : time.server.viewTick(nowMs));
    if (left > 0) return Math.max(1, (left * this.#tickMs) / CATCH_UP_SPEED);
    return needsNext && tick >= time.newest && time.expectsNews(nowMs) ? POLL_MS : 0;
  }
}
