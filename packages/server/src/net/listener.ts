import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { type Clock, RaskError } from "@rask/connection";
import type { Limits } from "../limits.ts";
import { HandshakeCount } from "../meter/handshake-count.ts";
import type { Reporter } from "../reporter.ts";
import type { Counters } from "../stats.ts";
import { startTimeout } from "../timeout.ts";
import { routeUpgrades } from "./upgrade-route.ts";
import type { WebSocketAcceptor } from "./websocket-acceptor.ts";

export interface ListenerParts {
  readonly limits: Limits;
  readonly trustProxy: boolean;
  readonly clock: Clock;
  readonly counters: Counters;
  readonly reporter: Reporter;
}

export interface Listener {
  readonly port: number;
  readonly url: string;
  close(): Promise<void>;
}

/** Room beyond `maxConnections`, so that those who are refused can be told why. */
const SPARE_SOCKETS = 1024;

const ADVICE: Record<string, string> = {
  EADDRINUSE: "The port is in use. Stop the other program or choose another port.",
  EACCES: "This user may not use that port. Choose one above 1023.",
  EADDRNOTAVAIL: "The host is no address of this machine.",
  ENOTFOUND: "The host's name is unknown.",
};

/** An HTTP server of Rask's own, which serves nothing but WebSockets. */
export async function startListener(
  parts: ListenerParts,
  acceptor: WebSocketAcceptor,
  { port, host, tls }: { port: number; host: string; tls: https.ServerOptions | undefined },
): Promise<Listener> {
  const hostInUrl = host.includes(":") ? `[${host}]` : host;
  let server: http.Server;
  let waiting: Map<string, Waiting>;
  try {
    server = tls ? https.createServer(tls, explain) : http.createServer(explain);
    server.maxConnections = parts.limits.maxConnections + SPARE_SOCKETS;
    waiting = boundWaitingSockets(server, parts);
    routeUpgrades(server, "/", (request, ...rest) => {
      waiting.get(keyOf(request.socket))?.end();
      acceptor.upgrade(request, ...rest);
    });
    await once(server.listen({ port, host, backlog: 4096 }), "listening");
  } catch (cause) {
    const { code = "", message } = cause as NodeJS.ErrnoException;
    const text = `Cannot listen on ${hostInUrl}:${port}. ${ADVICE[code] ?? message}`;
    throw new RaskError("LISTEN_FAILED", text, { cause });
  }
  server.on("error", (error) => parts.reporter.error(error, "A connection could not be accepted."));

  const bound = (server.address() as AddressInfo).port;
  return {
    port: bound,
    url: `${tls ? "wss" : "ws"}://${hostInUrl}:${bound}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const { socket } of waiting.values()) socket.destroy();
      }),
  };
}

function explain(_: http.IncomingMessage, response: http.ServerResponse): void {
  response.writeHead(426, { "Content-Type": "text/plain", Connection: "close" });
  response.end("This is a Rask game server. Connect to it with a WebSocket.\n");
}

/** With TLS, the socket of a request is not the one that connected, but it has the same peer. */
function keyOf(socket: Socket): string {
  return `${socket.remoteAddress} ${socket.remotePort}`;
}

interface Waiting {
  readonly socket: Socket;
  end(): void;
}

/** Applies the handshake limits to sockets that have not even become WebSockets yet. */
function boundWaitingSockets(
  server: http.Server,
  { limits, clock, trustProxy, counters: { refusals } }: ListenerParts,
): Map<string, Waiting> {
  // Behind a proxy every socket has the proxy's address.
  const count = new HandshakeCount(trustProxy ? Infinity : limits.maxHandshakesPerAddress);
  const waiting = new Map<string, Waiting>();

  server.on("connection", (socket: Socket) => {
    const refuse = (code: "TOO_MANY_HANDSHAKES" | "HANDSHAKE_TIMEOUT"): void => {
      refusals[code] = (refusals[code] ?? 0) + 1;
      socket.destroy();
    };
    const endCount = count.begin(socket.remoteAddress ?? "");
    if (!endCount) return refuse("TOO_MANY_HANDSHAKES");
    const key = keyOf(socket);
    const cancel = startTimeout(clock, limits.handshakeMs, () => refuse("HANDSHAKE_TIMEOUT"));
    const end = (): void => {
      cancel();
      endCount();
      waiting.delete(key);
      socket.off("close", end);
    };
    waiting.set(key, { socket, end });
    socket.on("close", end);
  });
  return waiting;
}
