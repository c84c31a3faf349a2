/** A sample this far off is no jitter: the server's clock has slipped, or this one has slept. */
const JUMP_MS = 1000;
/** The picture runs at most this much fast or slow while its delay changes. */
const SLEW = 0.1;

/** Maps local time to the room's, from the ticks that packets carry. */
export class ServerClock {
  /** How many frames the picture stays behind. Where packets get lost, it takes more. */
  framesBehind: number = 2;
  readonly #tickMs: number;
  readonly #frameMs: number;
  /** Local time less the room's, for a packet that takes the usual time. */
  #offsetMs: number;
  #jitterMs: number = 0;
  #samples: number = 0;
  /** Local time less the moment that is drawn. */
  #lagMs: number;
  #slewedAt: number;

  constructor(tickRate: number, sendRate: number, tick: number, nowMs: number) {
    this.#tickMs = 1000 / tickRate;
    this.#frameMs = 1000 / sendRate;
    this.#offsetMs = nowMs - tick * this.#tickMs;
    this.#lagMs = this.#offsetMs + this.delayMs;
    this.#slewedAt = nowMs;
  }

  get delayMs(): number {
    return this.framesBehind * this.#frameMs + 2.5 * this.#jitterMs;
  }

  sample(tick: number, nowMs: number): void {
    const errorMs = nowMs - tick * this.#tickMs - this.#offsetMs;
    if (Math.abs(errorMs) > JUMP_MS) this.#samples = 0;
    const weight = 1 / Math.min(++this.#samples, 32);
    this.#offsetMs += errorMs * weight;
    if (weight < 1) this.#jitterMs += (Math.abs(errorMs) - this.#jitterMs) * weight;
  }

  /** The room's time when the packet that arrives now was sent. */
  arrivingMs(nowMs: number): number {
    return nowMs - this.#offsetMs;
  }

  /** The tick to draw now, with a fraction. */
  viewTick(nowMs: number): number {
    const errorMs = this.#offsetMs + this.delayMs - this.#lagMs;
    const mostMs = Math.abs(errorMs) > JUMP_MS / 2 ? Infinity : SLEW * (nowMs - this.#slewedAt);
    this.#slewedAt = nowMs;
    this.#lagMs += Math.max(-mostMs, Math.min(mostMs, errorMs));
    return (nowMs - this.#lagMs) / this.#tickMs;
  }
}
