import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import type { Duplex } from "node:stream";
import {
  NATIVE_PROTOCOL,
  PLAIN_PROTOCOL,
  PLAIN_TOKEN_PREFIX,
} from "@rask/connection/internal-server";
import { type ServerOptions, WebSocket, WebSocketServer } from "ws";
import { frameError } from "./socket-errors.ts";
import type { Arrival, Socket } from "./socket.ts";
import { WsSocket, type WsSocketParts } from "./ws-socket.ts";

/** How long a peer has to answer a close before its socket is destroyed. */
const CLOSE_TIMEOUT_MS = 2000;

export interface AcceptorParts extends WsSocketParts {
  readonly trustProxy: boolean;
}

type Accept = (socket: Socket, arrival: Arrival) => void;

/** Turns HTTP upgrades into sockets. */
export class WebSocketAcceptor {
  readonly #parts: AcceptorParts;
  readonly #accept: Accept;
  readonly #server: WebSocketServer;

  constructor(parts: AcceptorParts, accept: Accept) {
    const { limits, frames } = parts;
    const { maxMessageBytes } = limits;
    // Each part of an unfinished message costs an object, however few bytes it holds.
    const maxParts = Math.max(1024, Math.ceil(maxMessageBytes / 256));
    this.#parts = parts;
    this.#accept = accept;
    this.#server = new WebSocketServer({
      noServer: true,
      maxPayload: maxMessageBytes,
      maxFragments: maxParts,
      maxBufferedChunks: maxParts,
      // Pings count as messages, and the pongs that wait count toward the backlog.
      maxPendingAutoPongs: 0,
      closeTimeout: CLOSE_TIMEOUT_MS,
      // A client that is granted none of its subprotocols hangs up before it can be told why.
      handleProtocols: (offered) =>
        [NATIVE_PROTOCOL, PLAIN_PROTOCOL, ...offered].find(
          (name) => offered.has(name) && !name.startsWith(PLAIN_TOKEN_PREFIX),
        ) ?? false,
      // When `ws` refuses a frame it closes with a bare code, and Rask always gives a reason.
      WebSocket: class extends WebSocket {
        override close(code?: number, reason?: string | Buffer): void {
          frames.flush();
          super.close(code, reason ?? (code ? frameError(code === 1009, limits).message : ""));
        }
      },
    } as ServerOptions);
  }

  /** A refusal comes after the upgrade, since a page can read a close code but no HTTP status. */
  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, path: string): void {
    this.#server.handleUpgrade(request, stream, head, (webSocket) => {
      const arrival = this.#arrivalOf(request, webSocket.protocol, path);
      this.#accept(new WsSocket(webSocket, stream, this.#parts), arrival);
    });
  }

  /** Resolves when every socket has closed. */
  closed(): Promise<void> {
    return new Promise((resolve) => this.#server.close(() => resolve()));
  }

  #arrivalOf(request: IncomingMessage, chosen: string, path: string): Arrival {
    const offered = request.headers["sec-websocket-protocol"]?.split(",") ?? [];
    const token = offered
      .map((name) => name.trim())
      .find((name) => name.startsWith(PLAIN_TOKEN_PREFIX))
      ?.slice(PLAIN_TOKEN_PREFIX.length);
    const forwarded = this.#parts.trustProxy ? forwardedAddress(request) : undefined;
    const address = forwarded ?? request.socket.remoteAddress ?? "";
    const isPlain = chosen === PLAIN_PROTOCOL || offered.length === 0;
    return {
      protocol: chosen === NATIVE_PROTOCOL ? "native" : isPlain ? "plain" : "unknown",
      token,
      path,
      // A socket that listens on `::` reports an IPv4 peer in IPv6 form.
      address: address.replace(/^::ffff:(?=\d+\.)/i, ""),
      request,
    };
  }
}

/** Only the last entry is the proxy's own word. A client can write all the others. */
function forwardedAddress({ headers }: IncomingMessage): string | undefined {
  const entry = `${headers["x-forwarded-for"]}`.split(",").at(-1)!.trim();
  // Some proxies add the port, which would make each connection an address of its own.
  const address = /^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/.exec(entry)?.slice(1).join("") ?? entry;
  return isIP(address) ? address : undefined;
}
