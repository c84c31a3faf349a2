import { once } from "node:events";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { codeOf, CommandError } from "./command-error.ts";

export interface SidePort {
  readonly base: string;
  readonly port: number;
}

/** Serves HTTP beside a game, for as long as the process lives. */
export async function openSidePort(
  { what, flag, host, port }: { what: string; flag: string; host: string; port: number },
  listener: RequestListener,
): Promise<SidePort> {
  const http = createServer(listener);
  const hostInUrl = host.includes(":") ? `[${host}]` : host;
  await once(http.listen(port, host), "listening").catch((error: Error) => {
    const busy = codeOf(error) === "EADDRINUSE";
    const cause = busy ? `The port is in use. Choose another ${flag}.` : error.message;
    throw new CommandError(`Cannot serve ${what} on ${hostInUrl}:${port}. ${cause}`);
  });
  // A request that cannot be accepted, as when no descriptor is left, must not end the games.
  http.on("error", () => {});
  const taken = (http.address() as AddressInfo).port;
  return { base: `http://${hostInUrl}:${taken}`, port: taken };
}

export function answer(
  response: ServerResponse,
  status: number,
  body: string | Uint8Array,
  type: string = "text/plain",
): void {
  response.writeHead(status, { "Content-Type": type }).end(body);
}
