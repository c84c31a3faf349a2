import type { Duplex } from "node:stream";
import type { Message } from "@rask/protocol-codec";
import { WebSocket } from "ws";
import type { Limits } from "../limits.ts";
import type { Counters } from "../stats.ts";
import type { FrameWriter } from "./frame-writer.ts";
import { closeError, frameError, notBinary } from "./socket-errors.ts";
import type { Socket, SocketFrames, SocketListener } from "./socket.ts";

export interface WsSocketParts {
  readonly limits: Limits;
  readonly counters: Counters;
  readonly frames: FrameWriter;
}

/** A WebSocket that the server has accepted itself. */
export class WsSocket implements Socket, SocketFrames {
  readonly frames: SocketFrames = this;
  readonly #webSocket: WebSocket;
  readonly #stream: Duplex;
  readonly #parts: WsSocketParts;

  constructor(webSocket: WebSocket, stream: Duplex, parts: WsSocketParts) {
    this.#webSocket = webSocket;
    this.#stream = stream;
    this.#parts = parts;
  }

  get bufferedBytes(): number {
    return this.#stream.writableLength;
  }

  listen(listener: SocketListener): void {
    const webSocket = this.#webSocket;
    webSocket.on("message", (data, isBinary) => {
      if (isBinary) listener.message(data as Buffer);
      else listener.fail(notBinary());
    });
    webSocket.on("ping", () => listener.control(undefined));
    webSocket.on("pong", (data) => listener.control(data));
    webSocket.on("error", ({ code }: NodeJS.ErrnoException) => {
      if (!code?.startsWith("WS_ERR")) return;
      listener.fail(frameError(/^WS_ERR_UNSUPPORTED_\w+_LENGTH$/.test(code), this.#parts.limits));
    });
    webSocket.on("close", (code, reason) => listener.closed(closeError(code, `${reason}`)));
  }

  send(message: Message, done?: () => void): void {
    if (this.#webSocket.readyState !== WebSocket.OPEN) return;
    const { counters, frames } = this.#parts;
    counters.bytesSent += frames.write(this.#stream, message, done && later(done));
  }

  sendPart(bytes: Uint8Array, last: boolean, done: () => void): void {
    if (this.#webSocket.readyState !== WebSocket.OPEN) return;
    this.#parts.counters.bytesSent += bytes.length;
    this.#parts.frames.flush();
    this.#webSocket.send(bytes, { binary: true, fin: last }, later(done));
  }

  ping(data: Uint8Array): void {
    if (this.#webSocket.readyState === WebSocket.OPEN) this.#webSocket.ping(data);
  }

  close(code: number, reason: string): void {
    this.#webSocket.close(code, reason);
  }
}

/** Going on in a later turn lets ticks and other clients in between the pieces of a download. */
function later(done: () => void): () => void {
  return () => void setImmediate(done);
}
