import type { TokenBucket } from "../token-bucket.ts";
import type { LinkStats } from "./link-stats.ts";
import type { Flight } from "./packet-tracker.ts";
import type { PathEstimate } from "./path-estimate.ts";
import type { SendWindow } from "./send-window.ts";

export interface CopyOptions {
  /** Only to a peer that knows COPY. */
  readonly sendsCopies: boolean;
  readonly tickMs: number;
  readonly stats: LinkStats;
  /** One token a tracked packet, for an end whose peer limits its rate. */
  readonly pace?: TokenBucket;
}

/** Up to here, a packet is not much more than the headers below it, so a second one is cheap. */
const MAX_BYTES = 256;
/** One loss takes the rate above this for about 30 packets. */
const MIN_LOSS_RATE = 0.01;
/** Losses come in bursts, so a copy straight after its packet would share its fate. */
const DELAY_TICKS = 0.25;
/** So many round trips in a row, each this much longer than usual, are taken for a queue. */
const SLOW_ROUND_TRIPS = 3;
const QUEUE_MS = 40;
/** A queue that shows this long after the last copy is not blamed on it. */
const BLAME_MS = 1000;
const FIRST_PAUSE_MS = 5000;
const MAX_PAUSE_MS = 320_000;

interface Original {
  readonly flight: Flight;
  readonly payload: Uint8Array;
}

/**
 * Holds the newest small packet on a lane that is losing some, to send it once more. A verdict takes
 * a round trip and the next packet a tick, so nothing else makes a loss cost less than a tick.
 */
export class CopyScheduler {
  readonly #options: CopyOptions;
  readonly #path: PathEstimate;
  readonly #window: SendWindow;
  #original: Original | undefined;
  #keptAt: number = -Infinity;
  /** The least smoothed round trip since copying began. */
  #usualMs: number = Infinity;
  #slowRoundTrips: number = 0;
  #pauseMs: number = 0;
  #pausedUntil: number = -Infinity;

  constructor(options: CopyOptions, path: PathEstimate, window: SendWindow) {
    this.#options = options;
    this.#path = path;
    this.#window = window;
  }

  get dueAt(): number {
    return this.#original ? this.#keptAt + DELAY_TICKS * this.#options.tickMs : Infinity;
  }

  /** Keeps the packet if it is worth a copy. The payload is valid only during the call. */
  offer(flight: Flight, payload: Uint8Array): void {
    const { sentAt } = flight;
    if (!this.#options.sendsCopies || this.#path.lossRate < MIN_LOSS_RATE) return;
    if (payload.length > MAX_BYTES || sentAt < this.#pausedUntil) return;
    if (sentAt - this.#keptAt > BLAME_MS) this.#usualMs = Infinity;
    this.#original = { flight, payload: payload.slice() };
    this.#keptAt = sentAt;
  }

  /** For when any later packet is sent, since the peer would then refuse the original. */
  cancel(): void {
    this.#original = undefined;
  }

  /** Returns the payload to copy now, unless it has arrived or new data may need the room. */
  take(nowMs: number): Uint8Array | undefined {
    const { pace, stats } = this.#options;
    const original = this.#original;
    this.cancel();
    if (!original || original.flight.index <= this.#window.ackedIndex) return undefined;
    if (!this.#window.hasSurplus(nowMs)) return undefined;
    if (pace && !(pace.isMostlyFull(nowMs) && pace.take(nowMs))) return undefined;
    original.flight.testsPath = false;
    stats.copies++;
    return original.payload;
  }

  /**
   * A path may have room for the packets but not for their copies. The budget would notice only
   * when hundreds of milliseconds had queued, and would soon allow the same again.
   */
  measured(roundTripMs: number, nowMs: number): void {
    if (nowMs - this.#keptAt > BLAME_MS || nowMs < this.#pausedUntil) return;
    this.#usualMs = Math.min(this.#usualMs, this.#path.roundTripMs);
    this.#slowRoundTrips = roundTripMs > this.#usualMs + QUEUE_MS ? this.#slowRoundTrips + 1 : 0;
    if (this.#slowRoundTrips < SLOW_ROUND_TRIPS) return;
    this.#slowRoundTrips = 0;
    const cameBackSoon = nowMs - this.#pausedUntil < FIRST_PAUSE_MS;
    this.#pauseMs = cameBackSoon ? Math.min(4 * this.#pauseMs, MAX_PAUSE_MS) : FIRST_PAUSE_MS;
    this.#pausedUntil = nowMs + this.#pauseMs;
  }
}
