import { type Clock, RaskError } from "@rask/connection";
import {
  closeCodeOf,
  closeReasonOf,
  TokenBucket,
  type Wire,
} from "@rask/connection/internal-server";
import type { Message } from "@rask/protocol-codec";
import { backlogFull, type Limits } from "../limits.ts";
import type { Reporter } from "../reporter.ts";
import type { Counters } from "../stats.ts";
import type { Socket, SocketListener } from "./socket.ts";

export interface ConnectionParts {
  readonly limits: Limits;
  readonly clock: Clock;
  readonly wire: Wire;
  readonly counters: Counters;
  readonly reporter: Reporter;
}

/** Who reads a connection: first its handshake, then its session. */
export interface Reader {
  /** Whatever it throws closes the connection. */
  receive(message: Message, onLane: boolean, nowMs: number): void;
  /** Whether the message only answers the server's traffic. */
  isAnswer?(message: Message): boolean;
  pong?(nowMs: number): void;
  ended(error: RaskError): void;
}

/** All that a client learns of a fault. */
const FAULT = "The server failed. Its log has more.";
/** A client cannot save up more free answers than a long stall leaves it owing. */
const MAX_FREE_ANSWERS = 4096;

/** One client's socket. It decodes and meters all that comes in, and ends exactly once. */
export class Connection implements SocketListener {
  readonly socket: Socket;
  reader: Reader | undefined;
  isOpen: boolean = true;
  readonly #parts: ConnectionParts;
  readonly #address: string;
  readonly #rate: TokenBucket;
  readonly #all: Set<Connection>;
  #freeAnswers: number = 0;
  #mostFreeAnswers: number = 0;

  constructor(parts: ConnectionParts, socket: Socket, address: string, all: Set<Connection>) {
    const { messagesPerSecond, messageBurst } = parts.limits;
    this.socket = socket;
    this.#parts = parts;
    this.#address = address;
    this.#rate = new TokenBucket(messagesPerSecond, messageBurst, parts.clock.now());
    this.#all = all.add(this);
    socket.listen(this);
  }

  /** The server has sent things that the client must answer, of which `atOnce` may be under way. */
  expectAnswers(count: number, atOnce: number = 0): void {
    this.#mostFreeAnswers = Math.max(this.#mostFreeAnswers, MAX_FREE_ANSWERS + atOnce);
    this.#freeAnswers = Math.min(this.#mostFreeAnswers, this.#freeAnswers + count);
  }

  message(bytes: Uint8Array, onLane: boolean = false): void {
    if (!this.isOpen) return;
    const { wire, clock, counters } = this.#parts;
    const nowMs = clock.now();
    counters.bytesReceived += bytes.length;
    try {
      const message = wire.decode(bytes);
      if (!this.#admit(this.reader?.isAnswer?.(message) ?? false, nowMs)) return;
      if (message.opcode === 10 || message.opcode === 11) {
        throw new RaskError("BAD_MESSAGE", `Only a server may send opcode ${message.opcode}.`);
      }
      this.reader?.receive(message, onLane, nowMs);
    } catch (error) {
      this.abort(error);
    }
  }

  control(isPong: boolean): void {
    const nowMs = this.#parts.clock.now();
    if (this.isOpen && this.#admit(isPong, nowMs) && isPong) this.reader?.pong?.(nowMs);
  }

  /** Throws if the client does not read. `exemptBytes` are those of a resource under way. */
  checkBacklog(exemptBytes: number): void {
    if (this.socket.bufferedBytes - exemptBytes > this.#parts.limits.maxBacklogBytes) {
      throw backlogFull(this.#parts.limits);
    }
  }

  /** Closes after an exception. Any but a `RaskError` is the server's own fault. */
  abort(error: unknown): void {
    if ((error as Error | undefined)?.name === "RaskError") return this.fail(error as RaskError);
    this.#parts.reporter.error(error, "Serving a client failed.");
    this.fail(new RaskError("SERVER_ERROR", FAULT));
  }

  /** Closes from this side, and tells the client why. */
  fail(error: RaskError): void {
    if (!this.isOpen) return;
    const { code, message, cause } = error;
    if (code !== "CLOSED") {
      const { counters, reporter } = this.#parts;
      counters.refusals[code] = (counters.refusals[code] ?? 0) + 1;
      const fields = { code, reason: message, address: this.#address };
      // Only a reader's refusal is known to quote no password.
      const err = code === "BAD_MESSAGE" ? cause : undefined;
      reporter.logger.info(err ? { ...fields, err } : fields, "Closed a connection.");
    }
    this.socket.close(closeCodeOf(code), closeReasonOf(code === "SERVER_ERROR" ? FAULT : message));
    this.closed(error);
  }

  closed(error: RaskError): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.#all.delete(this);
    this.reader?.ended(error);
    this.reader = undefined;
  }

  #admit(isAnswer: boolean, nowMs: number): boolean {
    if (isAnswer && this.#freeAnswers > 0) {
      this.#freeAnswers--;
    } else if (!this.#rate.take(nowMs)) {
      const limit = `messagesPerSecond (${this.#parts.limits.messagesPerSecond})`;
      this.fail(new RaskError("RATE_LIMITED", `The client sent more than ${limit}.`));
    }
    return this.isOpen;
  }
}
