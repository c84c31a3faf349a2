import { RaskError } from "@rask/connection";
import { KEEPALIVE_MS } from "@rask/connection/internal-client";

/** A process that was frozen must wait this often before it blames the socket. */
const MIN_WAITS = 4;

/**
 * Notices that the WebSocket has died while the game goes on over the datagram lane, where the link
 * would not. Its pings also keep proxies from closing a socket that looks idle.
 */
export class SocketWatch {
  dueAt: number;
  readonly #ping: (() => void) | undefined;
  readonly #waitMs: number;
  readonly #maxWaits: number;
  #waits: number = 0;

  /** A server that takes no `ping` sends keepalives by itself, at a fixed pace. */
  constructor(ping: (() => void) | undefined, silenceMs: number, nowMs: number) {
    const limitMs = ping ? silenceMs : Math.max(silenceMs, 3 * KEEPALIVE_MS);
    this.#ping = ping;
    this.#maxWaits = Math.max(MIN_WAITS, Math.ceil(limitMs / KEEPALIVE_MS));
    this.#waitMs = limitMs / this.#maxWaits;
    this.dueAt = nowMs + this.#waitMs;
  }

  heard(nowMs: number): void {
    this.#waits = 0;
    this.dueAt = nowMs + this.#waitMs;
  }

  /** Throws `TIMEOUT` if the socket has been silent for too long. */
  update(nowMs: number): void {
    if (nowMs < this.dueAt) return;
    if (++this.#waits === this.#maxWaits) {
      throw new RaskError("TIMEOUT", "Nothing came over the WebSocket within silenceMs.");
    }
    this.dueAt = nowMs + this.#waitMs;
    this.#ping?.();
  }
}
