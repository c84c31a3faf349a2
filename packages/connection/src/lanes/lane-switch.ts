import type { Clock } from "../clock.ts";
import type { DatagramTransport, Lane } from "./datagram-transport.ts";
import type { LANE, Payload } from "../protocol/messages.ts";

export interface LaneSwitchHost {
  signal(message: Payload<typeof LANE>): void;
  receive(packet: Uint8Array): void;
  /** The lane went on trial, became active or closed. */
  changed(wasActive: boolean): void;
}

const OPEN = 0;
const SIGNAL = 1;
const CLOSE = 2;
/** Means nothing. A tracked packet in its place could overtake datagrams, and so void them. */
const KEEPALIVE = 3;

const OPENING_MS = 8000;
const TRIAL_MS = 3000;
/** Proxies close a WebSocket that looks idle while the game is on the lane. */
const KEEPALIVE_MS = 5000;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;
/** An attempt costs the server native objects, so it grants few. */
const MIN_OPEN_GAP_MS = 500;
const MAX_SIGNALS = 64;

/**
 * The life of the datagram lane. The client opens attempts. On trial, packets go on both lanes; the
 * lane is active once a packet comes over it that says the peer has heard this end there too.
 */
export class LaneSwitch {
  phase: "off" | "opening" | "trial" | "active" = "off";
  /** Something has arrived over the present lane. */
  heard: boolean = false;
  /** When the next attempt starts, the present one has taken too long, or a keepalive is due. */
  deadline: number;
  readonly #transport: DatagramTransport | undefined;
  readonly #opens: boolean;
  readonly #clock: Clock;
  readonly #host: LaneSwitchHost;
  #lane: Lane | undefined;
  #attempt: number = 0;
  #openedAt: number = -Infinity;
  #signals: number = 0;
  #retryMs: number = FIRST_RETRY_MS;
  /** Tells the callbacks of the present lane from those of earlier ones. */
  #generation: number = 0;

  constructor(
    transport: DatagramTransport | undefined,
    opens: boolean,
    clock: Clock,
    host: LaneSwitchHost,
  ) {
    this.#transport = transport;
    this.#opens = opens;
    this.#clock = clock;
    this.#host = host;
    this.deadline = transport && opens ? 0 : Infinity;
  }

  update(nowMs: number): void {
    if (nowMs < this.deadline) return;
    if (this.phase === "active") {
      this.deadline = nowMs + KEEPALIVE_MS;
      return this.#host.signal({ attempt: this.#attempt, step: KEEPALIVE, text: "" });
    }
    if (this.phase !== "off") return this.fail();
    this.#host.signal({ attempt: ++this.#attempt, step: OPEN, text: "" });
    this.#open(nowMs);
  }

  handle({ attempt, step, text }: Payload<typeof LANE>, nowMs: number): void {
    if (step === OPEN && !this.#opens) {
      this.close();
      this.#attempt = attempt;
      if (this.#transport && nowMs - this.#openedAt >= MIN_OPEN_GAP_MS) this.#open(nowMs);
      else this.#host.signal({ attempt, step: CLOSE, text: "" });
    } else if (attempt === this.#attempt && step === CLOSE) {
      this.close();
    } else if (attempt === this.#attempt && step === SIGNAL) {
      if (++this.#signals > MAX_SIGNALS) this.fail();
      this.#try(() => this.#lane?.signal(text));
    }
  }

  /** A packet came over the lane. `peerHeard` is what it says of the other direction. */
  arrived(peerHeard: boolean): void {
    this.heard = true;
    if (peerHeard && this.phase === "trial")
      this.#enter("active", this.#clock.now() + KEEPALIVE_MS);
  }

  send(packet: Uint8Array): void {
    this.#try(() => this.#lane?.send(packet));
  }

  /** Gives the lane up and tells the peer. */
  fail(): void {
    if (this.phase === "off") return;
    this.#host.signal({ attempt: this.#attempt, step: CLOSE, text: "" });
    this.close();
  }

  close(): void {
    if (this.phase === "off") return;
    const lane = this.#lane;
    const nowMs = this.#clock.now();
    this.#generation++;
    this.#lane = undefined;
    this.heard = false;
    if (nowMs - this.#openedAt > MAX_RETRY_MS) this.#retryMs = FIRST_RETRY_MS;
    this.#enter("off", this.#opens ? nowMs + this.#retryMs : Infinity);
    this.#retryMs = Math.min(2 * this.#retryMs, MAX_RETRY_MS);
    this.#try(() => lane?.close());
  }

  #open(nowMs: number): void {
    const generation = ++this.#generation;
    const current = (): boolean => generation === this.#generation;
    this.#openedAt = nowMs;
    this.#signals = 0;
    this.#enter("opening", nowMs + OPENING_MS);
    this.#try(() => {
      const lane = this.#transport!.open({
        signal: (text) => {
          if (current()) this.#host.signal({ attempt: this.#attempt, step: SIGNAL, text });
        },
        ready: () => {
          if (current() && this.phase === "opening") {
            this.#enter("trial", this.#clock.now() + TRIAL_MS);
          }
        },
        receive: (packet) => {
          if (current()) this.#host.receive(packet);
        },
        closed: () => {
          if (current()) this.fail();
        },
      });
      if (current()) this.#lane = lane;
      else lane.close();
    });
  }

  #enter(phase: LaneSwitch["phase"], deadline: number): void {
    const wasActive = this.phase === "active";
    this.phase = phase;
    this.deadline = deadline;
    this.#host.changed(wasActive);
  }

  /** A transport's exception costs the lane, and the game goes on over the WebSocket. */
  #try(action: () => void): void {
    try {
      action();
    } catch {
      this.fail();
    }
  }
}
