import { once } from "node:events";
import type { ServerResponse } from "node:http";
import type { AddressInfo, Server } from "node:net";
import { codeOf, CommandError } from "./command-error.ts";

export interface Place {
  /** What is served there, and the flag that moves it. */
  readonly what: string;
  readonly flag: string;
  readonly host: string;
  readonly port: number;
}

export interface Address {
  /** `HOST:PORT`, as in a URL. */
  readonly authority: string;
  readonly port: number;
}

/** Has one of the command's own servers listen, for as long as the process lives. */
export async function listen(server: Server, { what, flag, host, port }: Place): Promise<Address> {
  const hostInUrl = host.includes(":") ? `[${host}]` : host;
  await once(server.listen(port, host), "listening").catch((error: Error) => {
    const busy = codeOf(error) === "EADDRINUSE";
    const cause = busy ? `The port is in use. Choose another ${flag}.` : error.message;
    throw new CommandError(`Cannot serve ${what} on ${hostInUrl}:${port}. ${cause}`);
  });
  // A connection that cannot be accepted, as when no descriptor is left, must not end the games.
  server.on("error", () => {});
  const taken = (server.address() as AddressInfo).port;
  return { authority: `${hostInUrl}:${taken}`, port: taken };
}

export function answer(
  response: ServerResponse,
  status: number,
  body: string | Uint8Array,
  type: string = "text/plain",
): void {
  response.writeHead(status, { "Content-Type": type }).end(body);
}
