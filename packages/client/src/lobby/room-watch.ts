import { RaskError } from "@rask/connection";
import {
  asRaskError,
  CREDIT,
  type Payload,
  ROOMS,
  TO_LIST,
  WATCH,
} from "@rask/connection/internal-client";
import type { Message } from "@rask/protocol-codec";
import { abortable } from "../net/abortable.ts";
import { backoffMs, isPassing } from "../net/backoff.ts";
import { handshake, type Hello } from "../net/handshake.ts";
import { termsOf } from "../net/join-terms.ts";
import type { Parts, Socket } from "../net/socket.ts";
import { listingsOf, type RoomsMessage } from "./listings.ts";
import type { RoomList } from "./room-list.ts";

/** How often a server that sends no changes is asked for its list. */
const POLL_MS = 2000;

/** Keeps a list of rooms up to date: one connection after another, until it is stopped or refused. */
export class RoomWatch {
  readonly #parts: Parts;
  readonly #url: string;
  readonly #list: RoomList;
  readonly #refused: (error: RaskError) => void;
  readonly #hello: Hello;
  readonly #stopper: AbortController = new AbortController();
  #socket: Socket | undefined;
  #failures: number = 0;
  #cancelTimer: (() => void) | undefined;

  constructor(parts: Parts, url: string, list: RoomList, refused: (error: RaskError) => void) {
    const capabilities = new Map(termsOf(parts.wire, { kind: parts.options.kind }));
    this.#hello = {
      purpose: TO_LIST,
      capabilities: capabilities.set(WATCH.name, new Uint8Array()),
    };
    this.#parts = parts;
    this.#url = url;
    this.#list = list;
    this.#refused = refused;
    this.#ask();
  }

  stop(): void {
    this.#stopper.abort();
    this.#cancelTimer?.();
    this.#hangUp();
  }

  #ask(): void {
    abortable(
      this.#stopper.signal,
      (observe) => handshake(this.#parts, this.#url, () => this.#hello, ROOMS, observe),
      (answer) => this.#answered(...answer),
    ).catch((error: unknown) => this.#ended(asRaskError(error, "CLIENT_ERROR")));
  }

  #answered(socket: Socket, message: RoomsMessage): void {
    const isWatched = message.capabilities.has(WATCH.name);
    this.#socket = socket;
    if (isWatched) {
      this.#acknowledge(message);
    } else {
      this.#hangUp();
      this.#failures = 0;
      this.#after(POLL_MS, () => this.#ask());
    }
    this.#list.replace(listingsOf(this.#parts, message));
    if (!isWatched) return;
    socket.listen({
      receive: (later) => this.#receive(later),
      ended: (error) => this.#ended(error),
    });
  }

  #receive(message: Message): void {
    if (message.opcode !== 255 || message.extOpcode !== ROOMS.extOpcode) return;
    const [changes] = this.#parts.wire.unpack(ROOMS, message.payload);
    const { removed } = this.#acknowledge(changes);
    // Not at the first list, or a server that fails right after it would get no rest.
    this.#failures = 0;
    this.#list.update(listingsOf(this.#parts, changes), removed);
  }

  /** Tells the server that this end is alive, and expects the same of it. */
  #acknowledge({ capabilities }: RoomsMessage): Payload<typeof WATCH> {
    const { wire } = this.#parts;
    const socket = this.#socket!;
    const watch = wire.capability(capabilities, WATCH);
    if (!watch?.silenceMs) throw new RaskError("BAD_MESSAGE", "The server's ROOMS is malformed.");
    socket.send(wire.pack(CREDIT, 0));
    this.#after(watch.silenceMs, () =>
      socket.close(new RaskError("TIMEOUT", "The server is silent.")),
    );
    return watch;
  }

  #ended(error: RaskError): void {
    if (this.#stopper.signal.aborted) return;
    // Unlike a seat, the list is there again when the server is.
    if (isPassing(error) || error.code === "SHUTDOWN" || error.code === "BACKLOG_FULL") {
      return this.#after(backoffMs(this.#parts.clock, this.#failures++), () => this.#ask());
    }
    this.stop();
    this.#refused(error);
  }

  #hangUp(): void {
    this.#socket?.close(new RaskError("CLOSED", ""));
  }

  #after(delayMs: number, action: () => void): void {
    this.#cancelTimer?.();
    this.#cancelTimer = this.#parts.clock.schedule(delayMs, action);
  }
}
