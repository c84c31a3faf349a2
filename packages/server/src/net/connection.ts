import { type Clock, RaskError } from "@rask/connection";
import { closeCodeOf, closeReasonOf, isTracked, type Wire } from "@rask/connection/internal-server";
import type { Message } from "@rask/protocol-codec";
import { backlogFull, type Limits } from "../limits.ts";
import type { ConnectionMeter } from "../meter/connection-meter.ts";
import type { Meter } from "../meter/meter.ts";
import type { Reporter } from "../reporter.ts";
import type { Counters } from "../stats.ts";
import type { Socket, SocketListener } from "./socket.ts";

export interface ConnectionParts {
  readonly limits: Limits;
  readonly clock: Clock;
  readonly wire: Wire;
  readonly counters: Counters;
  readonly reporter: Reporter;
  readonly meter: Meter;
}

/** Who reads a connection: first its handshake, then its session. */
export interface Reader {
  /** Whatever it throws closes the connection. */
  receive(message: Message, onLane: boolean, nowMs: number): void;
  /** Whether the message only answers the server's traffic. */
  isAnswer?(message: Message): boolean;
  pong?(data: Uint8Array, nowMs: number): void;
  ended(error: RaskError): void;
}

/** All that a client learns of a fault. */
const FAULT = "The server failed. Its log has more.";

/** One client's socket. It decodes and meters all that comes in, and ends exactly once. */
export class Connection implements SocketListener {
  readonly socket: Socket;
  readonly meter: ConnectionMeter;
  reader: Reader | undefined;
  isOpen: boolean = true;
  readonly #parts: ConnectionParts;
  readonly #address: string;
  readonly #all: Set<Connection>;

  constructor(parts: ConnectionParts, socket: Socket, address: string, all: Set<Connection>) {
    this.socket = socket;
    this.meter = parts.meter.connect(address);
    this.#parts = parts;
    this.#address = address;
    this.#all = all.add(this);
    socket.listen(this);
  }

  message(bytes: Uint8Array, onLane: boolean = false): void {
    if (!this.isOpen) return;
    const { wire, clock, counters } = this.#parts;
    const nowMs = clock.now();
    counters.bytesReceived += bytes.length;
    try {
      const message = wire.decode(bytes);
      this.meter.message(this.reader?.isAnswer?.(message) ?? false, nowMs);
      if (message.opcode === 255 && !isTracked(message.extOpcode)) {
        this.meter.control(message.payload.length, nowMs);
      }
      if (message.opcode === 10 || message.opcode === 11) {
        throw new RaskError("BAD_MESSAGE", `Only a server may send opcode ${message.opcode}.`);
      }
      this.reader?.receive(message, onLane, nowMs);
    } catch (error) {
      this.abort(error);
    }
  }

  control(pong: Uint8Array | undefined): void {
    if (!this.isOpen) return;
    const nowMs = this.#parts.clock.now();
    try {
      this.meter.message(!!pong, nowMs);
      if (pong) this.reader?.pong?.(pong, nowMs);
    } catch (error) {
      this.abort(error);
    }
  }

  /** Throws if the client does not read. `exemptBytes` are those of a resource under way. */
  checkBacklog(exemptBytes: number): void {
    if (this.socket.bufferedBytes - exemptBytes > this.#parts.limits.maxBacklogBytes) {
      throw backlogFull(this.#parts.limits);
    }
  }

  /** For work in a turn of its own, where an exception would end the process. */
  guarded(work: () => void): () => void {
    return () => {
      try {
        if (this.isOpen) work();
      } catch (error) {
        this.abort(error);
      }
    };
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
    this.meter.close();
    this.reader?.ended(error);
    this.reader = undefined;
  }
}
