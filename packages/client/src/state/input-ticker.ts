import type { Clock } from "@rask/connection";
import { Alarm } from "../net/alarm.ts";
import { InputBrake, type InputCounts } from "./input-brake.ts";

/** For each spare input at the server, a tick is this much longer. */
const NUDGE = 0.015;
const MAX_NUDGE = 0.5;
/** Ticks that are later than this, as in a hidden tab, are left out. */
const MAX_DEBT_MS = 250;

export interface TickListener {
  /** How many more inputs wait at the server than it needs. */
  surplus(): number;
  /** How many times longer the server's ticks take than they should. */
  slowdown(nowMs: number): number;
  inputs(): InputCounts;
  roundTripMs(): number;
  isListening(): boolean;
  /** The next tick comes `brake` times later than usual. */
  tick(seconds: number, brake: number): void;
}

/** Says when to make an input, at a pace that leaves the server one to spare. */
export class InputTicker {
  readonly #clock: Clock;
  readonly #tickRate: number;
  readonly #listener: TickListener;
  readonly #alarm: Alarm;
  readonly #brake: InputBrake = new InputBrake();
  #dueAt: number = -Infinity;

  constructor(clock: Clock, tickRate: number, listener: TickListener) {
    this.#clock = clock;
    this.#tickRate = tickRate;
    this.#listener = listener;
    this.#alarm = new Alarm(clock, () => this.#tick());
  }

  /** It runs for as long as it is listened to. */
  start(): void {
    this.#alarm.by(this.#dueAt);
  }

  stop(): void {
    this.#alarm.stop();
  }

  #tick(): void {
    const listener = this.#listener;
    if (!listener.isListening()) return;
    const nowMs = this.#clock.now();
    const nudge = Math.min(MAX_NUDGE, NUDGE * listener.surplus());
    const brake = this.#brake.slowdown(listener.inputs(), listener.roundTripMs(), nowMs);
    if (nowMs - this.#dueAt > MAX_DEBT_MS) this.#dueAt = nowMs;
    // A server that catches up has the inputs for that already.
    const stretch = Math.max(1, listener.slowdown(nowMs)) * (brake > 1 ? brake : 1 + nudge);
    this.#alarm.by((this.#dueAt += (stretch * 1000) / this.#tickRate));
    listener.tick(1 / this.#tickRate, brake);
  }
}
