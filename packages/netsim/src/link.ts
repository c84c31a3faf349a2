import { checkClock, type Clock } from "./clock.ts";
import { type Conditions, IDEAL, withChanges } from "./conditions.ts";
import { checkRange, NetsimError } from "./error.ts";
import { createRandom } from "./random.ts";
import { Timeline } from "./timeline.ts";

export interface LinkOptions extends Conditions {
  clock: Clock;
  /** Default 1. */
  seed?: number;
  /** A stream, like TCP: everything arrives once and in order, and a loss stalls what follows. */
  ordered?: boolean;
}

export interface LinkCounts {
  sent: number;
  sentBytes: number;
  /** Duplicates included. */
  delivered: number;
  /** Lost, refused by a full queue, or in flight when the link closed. */
  dropped: number;
  duplicated: number;
  /** Losses on an ordered link. */
  stalls: number;
  inFlight: number;
  inFlightBytes: number;
}

/** One direction of a network path. */
export interface Link {
  readonly conditions: Readonly<Required<Conditions>>;
  /** A snapshot. */
  readonly counts: LinkCounts;
  /** Copies the bytes. They are never delivered during this call. */
  send(bytes: Uint8Array): void;
  /** Changes the conditions that are named, for the packets sent from now on. */
  set(changes: Conditions): void;
  /** Loses the next `count` packets, whatever the conditions. Default 1. */
  dropNext(count?: number): void;
  /** Drops what is in flight, and ignores what is sent later. */
  close(): void;
}

interface Flight {
  dueMs: number;
  bytes: Uint8Array;
  /** Lost on an ordered link: at `dueMs` it gets another try. */
  stalled: boolean;
}

export function createLink(options: LinkOptions, deliver: (bytes: Uint8Array) => void): Link {
  if (typeof deliver !== "function") {
    throw new NetsimError("INVALID_OPTION", "deliver must be a function");
  }
  return new SimulatedLink(options, deliver);
}

class SimulatedLink implements Link {
  readonly #clock: Clock;
  readonly #ordered: boolean;
  readonly #random: () => number;
  readonly #deliver: (bytes: Uint8Array) => void;
  readonly #flights = new Timeline<Flight>();
  readonly #counts: LinkCounts = {
    sent: 0,
    sentBytes: 0,
    delivered: 0,
    dropped: 0,
    duplicated: 0,
    stalls: 0,
    inFlight: 0,
    inFlightBytes: 0,
  };
  #conditions: Readonly<Required<Conditions>>;
  #forcedDrops = 0;
  #inBurst = false;
  #busyUntilMs = -Infinity;
  #lastDueMs = -Infinity;
  #closed = false;
  // One timer, for the first flight: real timers with different delays do not keep their order.
  #awaited: Flight | undefined;
  #cancelTimer: (() => void) | undefined;

  constructor(options: LinkOptions, deliver: (bytes: Uint8Array) => void) {
    checkClock(options?.clock);
    const { clock, seed = 1, ordered = false, ...conditions } = options;
    this.#clock = clock;
    this.#ordered = ordered;
    this.#random = createRandom(seed);
    this.#conditions = withChanges(IDEAL, conditions);
    this.#deliver = deliver;
  }

  get conditions(): Readonly<Required<Conditions>> {
    return this.#conditions;
  }

  get counts(): LinkCounts {
    return { ...this.#counts, inFlight: this.#flights.size };
  }

  send(bytes: Uint8Array): void {
    if (!ArrayBuffer.isView(bytes)) {
      throw new NetsimError("INVALID_OPTION", "send takes a Uint8Array");
    }
    if (this.#closed) return;
    const { delayMs, jitterMs, reorder, reorderMs, duplicate, bytesPerSecond, maxQueueMs } =
      this.#conditions;
    this.#counts.sent++;
    this.#counts.sentBytes += bytes.length;

    const nowMs = this.#clock.now();
    const startMs = Math.max(nowMs, this.#busyUntilMs);
    const overflows = !this.#ordered && startMs - nowMs > maxQueueMs;
    if (!overflows) this.#busyUntilMs = startMs + (1000 * bytes.length) / bytesPerSecond;
    const lost = this.#losesNext() || overflows;
    if (lost && !this.#ordered) {
      this.#counts.dropped++;
      return;
    }

    const arrivalMs = this.#busyUntilMs + delayMs + this.#random() * jitterMs;
    const dueMs = (this.#lastDueMs = Math.max(arrivalMs, this.#lastDueMs));
    if (this.#ordered) {
      this.#launch(bytes, dueMs, lost);
    } else {
      this.#launch(bytes, this.#random() < reorder ? dueMs + this.#random() * reorderMs : dueMs);
      if (this.#random() < duplicate) {
        this.#counts.duplicated++;
        this.#launch(bytes, dueMs + this.#random() * reorderMs);
      }
    }
    this.#setTimer();
  }

  set(changes: Conditions): void {
    this.#conditions = withChanges(this.#conditions, changes);
  }

  dropNext(count = 1): void {
    checkRange("count", count, 0, Number.MAX_VALUE);
    this.#forcedDrops += count;
  }

  close(): void {
    this.#closed = true;
    this.#counts.dropped += this.#flights.size;
    this.#counts.inFlightBytes = 0;
    this.#flights.clear();
    this.#setTimer();
  }

  /** Gilbert's two-state model, with its chances set to give the mean loss and burst length. */
  #losesNext(): boolean {
    if (this.#forcedDrops >= 1) {
      this.#forcedDrops--;
      return true;
    }
    const { loss, burstLength } = this.#conditions;
    if (loss === 0 || loss === 1) return (this.#inBurst = loss === 1);
    const stay = Math.max(1 - 1 / burstLength, loss);
    const enter = (loss * (1 - stay)) / (1 - loss);
    return (this.#inBurst = this.#random() < (this.#inBurst ? stay : enter));
  }

  #launch(bytes: Uint8Array, dueMs: number, stalled = false): void {
    // Not `slice`, which on a Node Buffer makes no copy.
    const flight = { dueMs, bytes: new Uint8Array(bytes), stalled };
    this.#counts.inFlightBytes += bytes.length;
    if (this.#ordered) this.#flights.append(flight);
    else this.#flights.add(flight);
  }

  #setTimer(): void {
    const flight = this.#flights.first;
    if (flight === this.#awaited) return;
    this.#cancelTimer?.();
    this.#awaited = flight;
    this.#cancelTimer =
      flight && this.#clock.schedule(Math.max(flight.dueMs - this.#clock.now(), 0), this.#land);
  }

  readonly #land = (): void => {
    // A real timer can fire a little early.
    const nowMs = Math.max(this.#clock.now(), this.#awaited!.dueMs);
    try {
      // What `deliver` sends waits for the next timer, or an echo with no delay would never end.
      for (let left = this.#flights.size; left > 0; left--) {
        const flight = this.#flights.first;
        if (!flight || flight.dueMs > nowMs) break;
        if (flight.stalled) {
          this.#retry(flight);
          break;
        }
        this.#flights.removeFirst();
        this.#counts.delivered++;
        this.#counts.inFlightBytes -= flight.bytes.length;
        this.#deliver(flight.bytes);
      }
    } finally {
      // Even if the first flight is the same one, its time may have changed.
      this.#cancelTimer?.();
      this.#awaited = this.#cancelTimer = undefined;
      this.#setTimer();
    }
  };

  /** Under the conditions of the moment, so that a stream recovers when an outage ends. */
  #retry(flight: Flight): void {
    this.#counts.stalls++;
    flight.dueMs += this.#conditions.stallMs;
    flight.stalled = this.#random() < this.#conditions.loss;
  }
}
