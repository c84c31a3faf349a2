import {
  asRaskError,
  closeCodeOf,
  closeReasonOf,
  RaskError,
  TokenBucket,
} from "@rask/connection/internal";
import type { Message } from "@rask/protocol-codec";
import type { Context } from "../context.ts";
import type { Socket, SocketListener } from "./socket.ts";

/** Who reads a connection: first its handshake, then its session. */
export interface Reader {
  /** Whatever it throws closes the connection. */
  receive(message: Message, onLane: boolean, nowMs: number): void;
  /** Whether the message only answers the server's traffic. */
  isAnswer?(message: Message): boolean;
  pong?(nowMs: number): void;
  ended(error: RaskError): void;
}

/** A client cannot save up more free answers than a long stall leaves it owing. */
const MAX_FREE_ANSWERS = 4096;

/** One client's socket. It decodes and meters all that comes in, and ends exactly once. */
export class Connection implements SocketListener {
  readonly socket: Socket;
  reader: Reader | undefined;
  isOpen: boolean = true;
  readonly #context: Context;
  readonly #address: string;
  readonly #rate: TokenBucket;
  readonly #all: Set<Connection>;
  #freeAnswers: number = 0;

  constructor(context: Context, socket: Socket, address: string, all: Set<Connection>) {
    const { messagesPerSecond, messageBurst } = context.limits;
    this.socket = socket;
    this.#context = context;
    this.#address = address;
    this.#rate = new TokenBucket(messagesPerSecond, messageBurst, context.clock.now());
    this.#all = all.add(this);
    socket.listen(this);
  }

  /** The server has sent things that the client must answer. */
  expectAnswers(count: number): void {
    // Small resources can all be under way at once, and each is answered.
    const most = MAX_FREE_ANSWERS + this.#context.resources.size;
    this.#freeAnswers = Math.min(most, this.#freeAnswers + count);
  }

  message(bytes: Uint8Array, onLane: boolean = false): void {
    if (!this.isOpen) return;
    const { wire, clock, counters } = this.#context;
    const nowMs = clock.now();
    counters.bytesReceived += bytes.length;
    try {
      const message = wire.codec.decode(bytes);
      if (!this.#admit(this.reader?.isAnswer?.(message) ?? false, nowMs)) return;
      if (message.opcode === 10 || message.opcode === 11) {
        throw new RaskError("BAD_MESSAGE", `Only a server may send opcode ${message.opcode}.`);
      }
      this.reader?.receive(message, onLane, nowMs);
    } catch (error) {
      this.fail(asRaskError(error, "BAD_MESSAGE"));
    }
  }

  control(isPong: boolean): void {
    const nowMs = this.#context.clock.now();
    if (this.isOpen && this.#admit(isPong, nowMs) && isPong) this.reader?.pong?.(nowMs);
  }

  /** Throws if the client does not read. `exemptBytes` are those of a resource under way. */
  checkBacklog(exemptBytes: number): void {
    if (this.socket.bufferedBytes - exemptBytes > this.#context.limits.maxBacklogBytes) {
      throw backlogFull(this.#context);
    }
  }

  /** Closes from this side, and tells the client why. */
  fail(error: RaskError): void {
    if (!this.isOpen) return;
    const { code, message } = error;
    if (code !== "CLOSED") {
      const { counters, logger } = this.#context;
      counters.refusals[code] = (counters.refusals[code] ?? 0) + 1;
      logger.info({ code, reason: message, address: this.#address }, "Closed a connection.");
    }
    this.socket.close(closeCodeOf(code), closeReasonOf(message));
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
      const limit = `messagesPerSecond (${this.#context.limits.messagesPerSecond})`;
      this.fail(new RaskError("RATE_LIMITED", `The client sent more than ${limit}.`));
    }
    return this.isOpen;
  }
}

export function backlogFull({ limits }: Context): RaskError {
  const limit = `maxBacklogBytes (${limits.maxBacklogBytes})`;
  return new RaskError("BACKLOG_FULL", `More than ${limit} waits for this client.`);
}
