// Once anything listens for upgrades, Node keeps all requests that offer one from the application,
// such as those of `curl --http2`.
import type { IncomingMessage, Server } from "node:http";
import type { Duplex } from "node:stream";
import { Server as TlsServer } from "node:tls";

type AskingServer = Server & { shouldUpgradeCallback?: (request: IncomingMessage) => boolean };

/** Has the server treat the upgrades that are not wanted as ordinary requests, if its Node asks. */
export function declineUpgradesUnless(
  server: AskingServer,
  isWanted: (request: IncomingMessage) => boolean,
): void {
  const before = server.shouldUpgradeCallback;
  if (before)
    server.shouldUpgradeCallback = (request) => isWanted(request) && before.call(server, request);
}

/** The same for Node 20, which does not ask. It has let go of the socket, so it must read it anew. */
export function declineUpgrade(
  server: Server,
  { method, url, httpVersion, rawHeaders }: IncomingMessage,
  stream: Duplex,
  head: Buffer,
): void {
  // Each reading adds listeners to the socket, so this request is its last.
  let text = `${method} ${url} HTTP/${httpVersion}\r\nConnection: close\r\n`;
  for (let at = 0; at < rawHeaders.length; at += 2) {
    const [name, value] = [rawHeaders[at]!, rawHeaders[at + 1]!];
    if (!/^(connection|upgrade)$/i.test(name)) text += `${name}: ${value}\r\n`;
  }
  stream.unshift(Buffer.concat([Buffer.from(`${text}\r\n`, "latin1"), head]));
  server.emit(server instanceof TlsServer ? "secureConnection" : "connection", stream);
}
