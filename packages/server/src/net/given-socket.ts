import { IncomingMessage, type IncomingHttpHeaders } from "node:http";
import { Socket as NetSocket } from "node:net";
import { type Clock, RaskError } from "@rask/connection";
import { NATIVE_PROTOCOL } from "@rask/connection/internal-server";
import type { Codec, Message } from "@rask/protocol-codec";
import type { Limits } from "../limits.ts";
import type { Counters } from "../stats.ts";
import { closeError, notBinary, tooLarge } from "./socket-errors.ts";
import type { Arrival, Socket, SocketListener } from "./socket.ts";

/** An open connection that carries whole messages in order. A standard WebSocket is one. */
export interface SocketLike {
  binaryType?: string;
  /** What `send` was given and has not passed on. Without it, a client that does not read goes unnoticed. */
  readonly bufferedAmount?: number;
  /** The server sets these two. `data` is an `ArrayBuffer` or a `Uint8Array`. */
  onmessage: ((event: never) => void) | null;
  onclose: ((event: never) => void) | null;
  onerror?: ((event: never) => void) | null;
  send(bytes: Uint8Array): void;
  close(code: number, reason: string): void;
}

/** What a WebSocket's request would have said. */
export interface AcceptOptions {
  /** The room's name, percent-encoded as in a URL. Without one, the client gets any free seat. */
  path?: string;
  /** Limits for each address count by it, and `authenticate` gets it. */
  address?: string;
  /** With names in lower case. `origins` checks `origin`, and `authenticate` gets them all. */
  headers?: IncomingHttpHeaders;
}

export interface GivenSocketParts {
  readonly limits: Limits;
  readonly clock: Clock;
  readonly codec: Codec;
  readonly counters: Counters;
}

/** Such a socket does not say when it has sent something, so it is asked this often. */
const POLL_MS = 10;
const NEARLY_EMPTY_BYTES = 16 * 1024;

export function arrivalOf({ path = "", address = "", headers = {} }: AcceptOptions): Arrival {
  const request = new IncomingMessage(new NetSocket());
  request.headers = { "sec-websocket-protocol": NATIVE_PROTOCOL, ...headers };
  request.url = path.replace(/^\/?/, "/");
  const room = request.url.split("?")[0]!.slice(1).replace(/\/$/, "");
  return { protocol: "native", token: undefined, path: room, address, request };
}

/** A socket that the program has handed to `server.accept`. */
export class GivenSocket implements Socket {
  readonly #socket: SocketLike;
  readonly #parts: GivenSocketParts;
  #listener: SocketListener | undefined;
  #isOpen: boolean = true;

  constructor(socket: SocketLike, parts: GivenSocketParts) {
    this.#socket = socket;
    this.#parts = parts;
  }

  get bufferedBytes(): number {
    return this.#socket.bufferedAmount ?? 0;
  }

  listen(listener: SocketListener): void {
    const { limits } = this.#parts;
    const socket = this.#socket;
    this.#listener = listener;
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }: { data: ArrayBuffer | Uint8Array | string }) => {
      if (typeof data === "string") listener.fail(notBinary());
      else if (data.byteLength > limits.maxMessageBytes) listener.fail(tooLarge(limits));
      else listener.message(ArrayBuffer.isView(data) ? data : new Uint8Array(data));
    };
    socket.onclose = ({ code = 1006, reason = "" }: { code?: number; reason?: string } = {}) => {
      this.#isOpen = false;
      listener.closed(closeError(code, reason));
    };
    // A close follows. Without a listener, the error of a `ws` socket would end the process.
    socket.onerror ??= () => {};
  }

  send(message: Message, done?: () => void): void {
    if (!this.#isOpen) return;
    const { codec, counters, clock } = this.#parts;
    const bytes = codec.encode(message);
    counters.bytesSent += bytes.length;
    this.#try(() => this.#socket.send(bytes));
    const check = (): void => {
      if (!this.#isOpen) return;
      if (this.bufferedBytes > NEARLY_EMPTY_BYTES) clock.schedule(POLL_MS, check);
      else done!();
    };
    if (done) clock.schedule(0, check);
  }

  close(code: number, reason: string): void {
    this.#isOpen = false;
    this.#try(() => this.#socket.close(code, reason));
  }

  /** A socket that throws is a lost one. Its listener hears in a later turn, as of any close. */
  #try(action: () => void): void {
    try {
      action();
    } catch (cause) {
      const error = new RaskError("CONNECTION_LOST", "The socket has failed.", { cause });
      this.#isOpen = false;
      this.#parts.clock.schedule(0, () => this.#listener?.closed(error));
    }
  }
}
