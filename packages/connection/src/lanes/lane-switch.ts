import type { Clock } from "../clock.ts";
import { LANE } from "../protocol/messages.ts";
import type { Extension, Wire } from "../protocol/wire.ts";
import type { DatagramTransport, Lane } from "./datagram-transport.ts";

export type LaneName = "websocket" | "datagram";

export interface LaneOptions {
  readonly wire: Wire;
  readonly clock: Clock;
  /** Only if both ends have one. */
  readonly transport: DatagramTransport | undefined;
  /** This is the client's end. */
  readonly opens: boolean;
  /** Both ends know PING, which takes the place of keepalives. */
  readonly hasPings: boolean;
  /** Whether the server grants an attempt. */
  mayOpen?(nowMs: number): boolean;
  readonly stats: { bytesSent: number };
  readonly socket: { send(message: Extension): void };
  /** Bytes came over the datagram lane. They go the same way as the WebSocket's. */
  receive(datagram: Uint8Array): void;
  /** The lane went on trial, became active or closed. */
  changed?(): void;
}

const OPEN = 0;
const SIGNAL = 1;
const CLOSE = 2;
/** Means nothing. A tracked packet in its place could overtake datagrams, and so void them. */
const KEEPALIVE = 3;

const OPENING_MS = 8000;
const TRIAL_MS = 3000;
/** Proxies close a WebSocket that looks idle while the game is on the lane. */
export const KEEPALIVE_MS = 5000;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;
const MAX_SIGNALS = 64;

/**
 * The life of the datagram lane. The client opens attempts. On trial, packets go on both lanes; the
 * lane is active once a packet comes over it that says the peer has heard this end there too.
 */
export class LaneSwitch {
  phase: "off" | "opening" | "trial" | "active" = "off";
  /** When something last arrived over the present lane. */
  heardAt: number = -Infinity;
  /** When the next attempt starts, the present one has taken too long, or a keepalive is due. */
  deadline: number;
  readonly #options: LaneOptions;
  #lane: Lane | undefined;
  #attempt: number = 0;
  #openedAt: number = -Infinity;
  #signals: number = 0;
  #retryMs: number = FIRST_RETRY_MS;
  /** Tells the callbacks of the present lane from those of earlier ones. */
  #generation: number = 0;

  constructor(options: LaneOptions) {
    this.#options = options;
    this.deadline = options.transport && options.opens ? 0 : Infinity;
  }

  get lane(): LaneName {
    return this.phase === "active" ? "datagram" : "websocket";
  }

  /** Packets go as datagrams, if not as those alone. */
  get isInUse(): boolean {
    return this.phase === "active" || this.phase === "trial";
  }

  /** The lane is all that packets take, and it would drop the next. */
  get isFull(): boolean {
    if (this.phase !== "active") return false;
    try {
      return this.#lane?.isFull?.() ?? false;
    } catch {
      this.fail();
      return true;
    }
  }

  update(nowMs: number): void {
    if (nowMs < this.deadline) return;
    if (this.phase === "active") {
      this.deadline = nowMs + KEEPALIVE_MS;
      return this.#signal(KEEPALIVE);
    }
    if (this.phase !== "off") return this.fail();
    this.#attempt++;
    this.#signal(OPEN);
    this.#open(nowMs);
  }

  /** Takes the payload of a LANE message. */
  handle(payload: Uint8Array, nowMs: number): void {
    const [{ attempt, step, text }] = this.#options.wire.unpack(LANE, payload);
    if (step === OPEN && !this.#options.opens) {
      this.close();
      this.#attempt = attempt;
      if (this.#options.transport && this.#options.mayOpen?.(nowMs)) this.#open(nowMs);
      else this.#signal(CLOSE);
    } else if (attempt === this.#attempt && step === CLOSE) {
      this.close();
    } else if (attempt === this.#attempt && step === SIGNAL) {
      if (++this.#signals > MAX_SIGNALS) this.fail();
      this.#try(() => this.#lane?.signal(text));
    }
  }

  /** A packet came over the lane. `peerHeard` is what it says of the other direction. */
  arrived(peerHeard: boolean, nowMs: number): void {
    this.heardAt = nowMs;
    if (!peerHeard || this.phase !== "trial") return;
    this.#enter("active", this.#options.hasPings ? Infinity : nowMs + KEEPALIVE_MS);
  }

  /** Puts a tracked packet on the lanes that it must take. Returns the bytes of its datagram, if any. */
  send(packet: Extension): number {
    const { wire, stats, socket } = this.#options;
    const datagram = this.isInUse ? wire.codec.encode(packet) : undefined;
    if (this.phase !== "active") {
      stats.bytesSent += wire.codec.encodedLength(packet);
      socket.send(packet);
    }
    if (!datagram) return 0;
    stats.bytesSent += datagram.length;
    // Last, because a lane may deliver at once and the answer may reuse the payload's bytes.
    this.#try(() => this.#lane?.send(datagram));
    return datagram.length;
  }

  /** Gives the lane up and tells the peer. */
  fail(): void {
    if (this.phase === "off") return;
    this.#signal(CLOSE);
    this.close();
  }

  close(): void {
    if (this.phase === "off") return;
    const lane = this.#lane;
    const nowMs = this.#options.clock.now();
    this.#generation++;
    this.#lane = undefined;
    this.heardAt = -Infinity;
    if (nowMs - this.#openedAt > MAX_RETRY_MS) this.#retryMs = FIRST_RETRY_MS;
    this.#enter("off", this.#options.opens ? nowMs + this.#retryMs : Infinity);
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
      const lane = this.#options.transport!.open({
        controlsCongestion: true,
        signal: (text) => {
          if (current()) this.#signal(SIGNAL, text);
        },
        ready: () => {
          if (current() && this.phase === "opening") {
            this.#enter("trial", this.#options.clock.now() + TRIAL_MS);
          }
        },
        receive: (packet) => {
          if (current()) this.#options.receive(packet);
        },
        closed: () => {
          if (current()) this.fail();
        },
      });
      if (current()) this.#lane = lane;
      else lane.close();
    });
  }

  #signal(step: number, text: string = ""): void {
    const { socket, wire } = this.#options;
    socket.send(wire.pack(LANE, { attempt: this.#attempt, step, text }));
  }

  #enter(phase: LaneSwitch["phase"], deadline: number): void {
    this.phase = phase;
    this.deadline = deadline;
    this.#options.changed?.();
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
