import type { IncomingMessage } from "node:http";
import type { RaskError } from "@rask/connection";
import type { Message } from "@rask/protocol-codec";

/** A WebSocket, as the rest of the server sees it. */
export interface Socket {
  /** What has been sent but not yet taken by the operating system. */
  readonly bufferedBytes: number;
  listen(listener: SocketListener): void;
  /** Encodes the message at once. `done` is called, in a later turn, when it has left. */
  send(message: Message, done?: () => void): void;
  close(code: number, reason: string): void;
  /** Only a real WebSocket has these, and only a plain client needs them. */
  readonly frames?: SocketFrames;
}

export interface SocketFrames {
  /** Sends a part of an encoded message. Only pings may go between the parts. */
  sendPart(bytes: Uint8Array, last: boolean, done: () => void): void;
  ping(data: Uint8Array): void;
}

export interface SocketListener {
  message(bytes: Uint8Array): void;
  /** A ping came, or a pong with these bytes. */
  control(pong: Uint8Array | undefined): void;
  /** The peer broke the rules of WebSocket or sent text. */
  fail(error: RaskError): void;
  closed(error: RaskError): void;
}

/** What the HTTP request of a WebSocket said. */
export interface Arrival {
  readonly protocol: "native" | "plain" | "unknown";
  /** A plain client's. A native one sends it in its first message. */
  readonly token: string | undefined;
  /** What follows the server's own path, still percent-encoded. */
  readonly path: string;
  readonly address: string;
  readonly request: IncomingMessage;
}
