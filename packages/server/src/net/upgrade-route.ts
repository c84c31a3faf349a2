import type { IncomingMessage, Server } from "node:http";
import type { Duplex } from "node:stream";
import { RaskError } from "@rask/connection";
import { PLAIN_PROTOCOL } from "@rask/connection/internal-server";
import { declineUpgrade, declineUpgradesUnless } from "./decline-upgrade.ts";

/** Marks an upgrade listener with its path, so that games find each other, even across copies. */
const BASE = Symbol.for("rask.path");
type Route = { [BASE]?: string };

/** Takes the players' WebSockets under `path` and leaves the rest. Returns a function that stops it. */
export function routeUpgrades(
  server: Server,
  path: string,
  upgrade: (request: IncomingMessage, stream: Duplex, head: Buffer, rest: string) => void,
): () => void {
  if (!/^\/(?!\/)[^?#]*$/.test(path)) {
    throw new RaskError("BAD_OPTION", "path must start with one / and have no ? or #.");
  }
  // Encoded as a client's URL parser will encode it.
  const base = new URL(path, "ws://localhost").pathname.replace(/\/+$/, "");
  const bases = (): (string | undefined)[] =>
    server.listeners("upgrade").map((listener) => (listener as Route)[BASE]);
  const isShared = (): boolean => bases().includes(undefined);
  if (bases().includes(base)) {
    throw new RaskError(
      "BAD_OPTION",
      `Another game is attached at ${path}. Give each its own path.`,
    );
  }

  const listener = (request: IncomingMessage, stream: Duplex, head: Buffer): void => {
    const asked = (request.url ?? "/").split("?")[0]!;
    const all = bases();
    const isWebSocket = offersWebSocket(request);
    const [best] = all
      .filter((each) => isWebSocket && each !== undefined && `${asked}/`.startsWith(`${each}/`))
      .sort((a, b) => b!.length - a!.length);
    // What is for no game is the first game's to see to.
    if ((best ?? all.find((each) => each !== undefined)) !== base) return;
    // Node has taken its own handler away, and a reset would end the process.
    stream.on("error", () => {});

    // Without the look-behind, a long run of slashes takes quadratic time.
    const rest = asked.slice(base.length + 1).replace(/(?<!\/)\/+$/, "");
    const take = (): void => upgrade(request, stream, head, rest);
    if (isShared()) {
      // The application's listeners go first. One that has taken the socket is reading it.
      if (best === base && mayBePlayer(request))
        queueMicrotask(() => stream.readableFlowing || take());
    } else if (best === base) {
      take();
    } else if (isWebSocket) {
      // Nobody else listens, and an upgrade that gets no answer would hang.
      stream.end("HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n", () => stream.destroy());
    } else {
      declineUpgrade(server, request, stream, head);
    }
  };
  declineUpgradesUnless(server, (request) => offersWebSocket(request) || isShared());
  server.on("upgrade", Object.assign(listener, { [BASE]: base }));
  return () => server.off("upgrade", listener);
}

function offersWebSocket({ headers }: IncomingMessage): boolean {
  return headers.upgrade?.toLowerCase() === "websocket";
}

/** Whether it offers no subprotocol, a plain client's, or any version of Rask's. */
function mayBePlayer({ headers }: IncomingMessage): boolean {
  const offered = headers["sec-websocket-protocol"]?.split(",").map((name) => name.trim());
  return offered?.some((name) => name === PLAIN_PROTOCOL || name.startsWith("rask.")) ?? true;
}
