import { type Clock, RaskError } from "@rask/connection";
import {
  asRaskError,
  blameInput,
  clockOf,
  closeCodeOf,
  closeReasonOf,
  errorOfClose,
  Wire,
} from "@rask/connection/internal-client";
import {
  BitReader,
  BitWriter,
  decode,
  encode,
  encodedLength,
  encodeInto,
  type Message,
} from "@rask/protocol-codec";
import type { ListRoomsOptions, WebSocketLike } from "../options.ts";
import { type Warn, warningOnce } from "../warnings.ts";

/** Of `WebSocket.readyState`. */
const CLOSING = 2;

/** The options with their defaults filled in. */
export interface Parts {
  readonly options: ListRoomsOptions;
  readonly wire: Wire;
  readonly clock: Clock;
  readonly warn: Warn;
}

export function partsOf(options: ListRoomsOptions): Parts {
  const codec = options.codec ?? { encode, encodeInto, encodedLength, decode };
  const clock = options.clock ?? clockOf<ReturnType<typeof setTimeout>>(globalThis);
  return { options, clock, wire: new Wire(codec, BitReader, BitWriter), warn: warningOnce() };
}

/** Why the connection ends, after an exception while a message was read. */
export function readingError(error: unknown): RaskError {
  return asRaskError(blameInput(error), "CLIENT_ERROR");
}

export interface SocketListener {
  /** Whatever it throws closes the socket. */
  receive(message: Message): void;
  ended(error: RaskError): void;
}

/** A WebSocket of decoded messages. While it has no listener, it keeps what comes. */
export class Socket {
  readonly url: string;
  openedAtMs: number = 0;
  /** Resolves when the peer has answered the close, or the socket has failed. */
  readonly closed: Promise<void>;
  readonly #wire: Wire;
  readonly #webSocket: WebSocketLike;
  readonly #held: unknown[] = [];
  #listener: SocketListener | undefined;
  #isOpen: boolean = false;
  #ended: boolean = false;

  constructor(
    { options, wire, clock }: Parts,
    url: string,
    protocols: string[],
    opened: () => void,
  ) {
    this.url = url;
    this.#wire = wire;
    const Class = options.WebSocket ?? WebSocket;
    const webSocket = (this.#webSocket = new Class(url, protocols) as WebSocketLike);
    let cause: unknown;
    // A Blob would have to be read in a later turn, and a small message could overtake a large one.
    webSocket.binaryType = "arraybuffer";
    webSocket.onopen = () => {
      this.#isOpen = true;
      this.openedAtMs = clock.now();
      opened();
    };
    webSocket.onmessage = ({ data }: MessageEvent) => this.#take(data);
    webSocket.onerror = (event: ErrorEvent) => (cause = event.error);
    this.closed = new Promise((resolve) => {
      webSocket.onclose = ({ code, reason }: CloseEvent) => {
        const message = `No Rask server answers at ${url}.`;
        const wasOpen = this.#isOpen;
        this.#isOpen = false;
        this.#take(
          wasOpen ? errorOfClose(code, reason) : new RaskError("UNREACHABLE", message, { cause }),
        );
        resolve();
      };
    });
  }

  listen(listener: SocketListener | undefined): void {
    this.#listener = listener;
    this.#take();
  }

  send(message: Message): void {
    // Between the server's close and `onclose`, a browser would log each message as an error.
    const isOpen =
      this.#isOpen && (this.#webSocket as { readyState?: number }).readyState !== CLOSING;
    if (isOpen) this.#webSocket.send(this.#wire.codec.encode(message));
  }

  /** Closes from this side. The listener is told at once. */
  close(error: RaskError): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#isOpen = false;
    // A browser may only send 1000 or a code from 3000 up.
    const cause = error.code === "MESSAGE_TOO_LARGE" ? "BAD_MESSAGE" : error.code;
    // An abort is on purpose, so the server must not keep the seat.
    const code = closeCodeOf(cause === "ABORTED" ? "CLOSED" : cause);
    this.#webSocket.close(code, closeReasonOf(error.message));
    this.#listener?.ended(error);
  }

  #take(...items: unknown[]): void {
    const held = this.#held;
    if (!this.#ended) held.push(...items);
    while (held.length > 0 && this.#listener && !this.#ended) {
      const item = held.shift();
      if (item instanceof RaskError) return this.close(item);
      try {
        if (typeof item === "string") throw new RaskError("BAD_MESSAGE", "The server sent text.");
        this.#listener.receive(this.#wire.decode(new Uint8Array(item as ArrayBuffer)));
      } catch (error) {
        this.close(readingError(error));
      }
    }
  }
}
