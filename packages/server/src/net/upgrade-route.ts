import type { IncomingMessage, Server } from "node:http";
import type { Duplex } from "node:stream";
import { RaskError } from "@rask/connection";

/** Marks an upgrade listener with its path, so that games find each other, even across copies. */
const BASE = Symbol.for("rask.path");
type Route = { [BASE]?: string };

/** Takes the upgrades under `path` and leaves the rest. Returns a function that stops it. */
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
  if (bases().includes(base)) {
    throw new RaskError(
      "BAD_OPTION",
      `Another game is attached at ${path}. Give each its own path.`,
    );
  }

  const listener = (request: IncomingMessage, stream: Duplex, head: Buffer): void => {
    const asked = (request.url ?? "/").split("?")[0]!;
    const all = bases();
    const [best] = all
      .filter((each) => each !== undefined && `${asked}/`.startsWith(`${each}/`))
      .sort((a, b) => b!.length - a!.length);
    if (best === base) {
      // Without the look-behind, a long run of slashes takes quadratic time.
      upgrade(request, stream, head, asked.slice(base.length + 1).replace(/(?<!\/)\/+$/, ""));
    } else if (best === undefined && all[0] === base && !all.includes(undefined)) {
      // Nobody else listens, and an upgrade that gets no answer would hang.
      stream.on("error", () => {});
      stream.end("HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n", () => stream.destroy());
    }
  };
  server.on("upgrade", Object.assign(listener, { [BASE]: base }));
  return () => server.off("upgrade", listener);
}
