import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import type { Duplex } from "node:stream";
import { RaskError } from "@rask/connection";
import {
  NATIVE_PROTOCOL,
  PLAIN_PROTOCOL,
  PLAIN_TOKEN_PREFIX,
} from "@rask/connection/internal-server";
import { type ServerOptions, WebSocket, WebSocketServer } from "ws";
import type { Limits } from "../limits.ts";
import type { Counters } from "../stats.ts";
import type { FrameWriter } from "./frame-writer.ts";
import { closeError, notBinary, tooLarge } from "./socket-errors.ts";
import type { Arrival, Socket } from "./socket.ts";

/** How long a peer has to answer a close before its socket is destroyed. */
const CLOSE_TIMEOUT_MS = 2000;

export interface AcceptorParts {
  readonly limits: Limits;
  readonly trustProxy: boolean;
  readonly counters: Counters;
  readonly frames: FrameWriter;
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
      this.#accept(this.#socketOf(webSocket, stream), arrival);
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

  #socketOf(webSocket: WebSocket, stream: Duplex): Socket {
    const { limits, counters, frames } = this.#parts;
    // Going on in a later turn lets ticks and other clients in between the pieces of a download.
    const later = (done: () => void) => (): void => void setImmediate(done);
    return {
      get bufferedBytes() {
        return stream.writableLength;
      },
      listen(listener) {
        webSocket.on("message", (data, isBinary) => {
          if (isBinary) listener.message(data as Buffer);
          else listener.fail(notBinary());
        });
        webSocket.on("ping", () => listener.control(false));
        webSocket.on("pong", () => listener.control(true));
        webSocket.on("error", ({ code }: NodeJS.ErrnoException) => {
          if (!code?.startsWith("WS_ERR")) return;
          listener.fail(frameError(/^WS_ERR_UNSUPPORTED_\w+_LENGTH$/.test(code), limits));
        });
        webSocket.on("close", (code, reason) => listener.closed(closeError(code, `${reason}`)));
      },
      send(message, done) {
        if (webSocket.readyState !== WebSocket.OPEN) return;
        counters.bytesSent += frames.write(stream, message, done && later(done));
      },
      close: (code, reason) => webSocket.close(code, reason),
      frames: {
        sendPart(bytes, last, done) {
          if (webSocket.readyState !== WebSocket.OPEN) return;
          counters.bytesSent += bytes.length;
          frames.flush();
          webSocket.send(bytes, { binary: true, fin: last }, later(done));
        },
        ping() {
          if (webSocket.readyState === WebSocket.OPEN) webSocket.ping();
        },
      },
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

function frameError(isTooLarge: boolean, limits: Limits): RaskError {
  return isTooLarge
    ? tooLarge(limits)
    : new RaskError("BAD_MESSAGE", "A WebSocket frame is malformed.");
}
