import { ServerPace } from "./server-pace.ts";

/** A sample this far off is no jitter: the server's clock has slipped, or this one has slept. */
const JUMP_MS = 1000;
/** The picture runs at most this much fast or slow while its delay changes. */
const SLEW = 0.1;
/** After such a change of the drift, the errors so far were not jitter. */
const NEW_PACE = 0.05;

/** Maps local time to the room's, from the ticks that packets carry. */
export class ServerClock {
  /** How many frames the picture stays behind. Where packets get lost, it takes more. */
  framesBehind: number = 2;
  /** Local time is taken at this pace, so that a slow server's drift is not taken for jitter. */
  readonly pace: ServerPace = new ServerPace();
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
    const roomMs = tick * this.#tickMs;
    const paceChange = this.pace.sample(roomMs, nowMs);
    const errorMs = this.arrivingMs(nowMs) - roomMs;
    // Jitter makes a packet late. One that is this early comes from a server that catches up.
    const isEarly = -errorMs > this.#frameMs + this.delayMs;
    if (Math.abs(errorMs) > JUMP_MS || isEarly || paceChange > NEW_PACE) this.#samples = 0;
    const weight = 1 / Math.min(++this.#samples, 32);
    this.#offsetMs += errorMs * weight;
    if (weight < 1) this.#jitterMs += (Math.abs(errorMs) - this.#jitterMs) * weight;
  }

  /** The room's time when the packet that arrives now was sent. */
  arrivingMs(nowMs: number): number {
    return this.pace.paced(nowMs) - this.#offsetMs;
  }

  /** The tick to draw now, with a fraction. */
  viewTick(localMs: number): number {
    const nowMs = this.pace.paced(localMs);
    const errorMs = this.#offsetMs + this.delayMs - this.#lagMs;
    const mostMs = Math.abs(errorMs) > JUMP_MS / 2 ? Infinity : SLEW * (nowMs - this.#slewedAt);
    this.#slewedAt = nowMs;
    this.#lagMs += Math.max(-mostMs, Math.min(mostMs, errorMs));
    return (nowMs - this.#lagMs) / this.#tickMs;
  }
}
