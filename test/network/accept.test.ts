// `server.accept` with the sockets of a `ws` server that the application runs itself.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "@rask/client";
import { CREDIT, REQUEST } from "@rask/connection/internal-client";
import { realClock, simulateWebSocket } from "@rask/netsim";
import { createServer } from "@rask/server";
import { expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { join } from "../support/real-game.ts";
import { closedWith, coded, counted, game, packed, rawClient } from "./support.ts";

async function accepting(context, options = {}) {
  const server = createServer({ game, ...options });
  await server.start();
  const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  sockets.on("connection", (socket, { url: path, headers }) =>
    server.accept(socket, { path, headers, address: "a test" }),
  );
  context.onTestFinished(() => server.close().then(() => sockets.close()));
  await once(sockets, "listening");
  return { server, url: `ws://127.0.0.1:${sockets.address().port}` };
}

test("a client plays, downloads and resumes, through a lag switch", async (context) => {
  const requests = [];
  const authenticate = ({ room, address, request }) => requests.push([room, address, request.url]);
  const { server, url } = await accepting(context, { authenticate });
  const { data } = server.resources.set("big.bin", randomBytes(300_000));
  const lagging = simulateWebSocket(WebSocket, { clock: realClock(globalThis), delayMs: 10 });
  const client = await join(context, url, { game, room: "a b", WebSocket: lagging });
  const heard = counted(server.rooms.get("a b"));
  client.send("count", { n: 1 });
  lagging.cut();
  client.send("count", { n: 2 });
  await client.loaded();
  await expect.poll(() => heard).toEqual([1, 2]);
  await expect.poll(() => client.stats.roundTripMs).toBeGreaterThan(15);
  expect(Buffer.compare(client.resource("big.bin").data, data)).toBe(0);
  expect(requests).toEqual([["a b", "a test", "/a%20b"]]);
});

test.for([
  ["text", closedWith(4001, "binary")],
  [new Uint8Array(70_000), closedWith(1009, "maxMessageBytes")],
])("the server's rules hold for such a socket too (%#)", async ([message, close], context) => {
  const client = await rawClient(context, (await accepting(context)).url);
  client.socket.send(message);
  expect(await client.closed).toEqual(close);
});

test("a client that does not read holds little of a download", async (context) => {
  const { server, url } = await accepting(context);
  const { id, hash } = server.resources.set("big.bin", randomBytes(40_000_000));
  const client = await rawClient(context, url);
  client.socket.pause();
  client.socket.send(packed(CREDIT, 2 ** 40));
  client.socket.send(packed(REQUEST, [{ id, hash, offset: 0 }]));
  let before = { bytesSent: 0, ticks: 0 };
  const hasStalled = () => {
    const now = server.stats();
    if (now.bytesSent - before.bytesSent > 1000) before = now;
    return before.bytesSent > 0 && now.ticks - before.ticks > 5;
  };
  await expect.poll(hasStalled).toBe(true);
  expect([before.bytesSent < 20_000_000, server.stats().refusals]).toEqual([true, {}]);
});

test("a server takes sockets only between its start and its close", async (context) => {
  expect(() => createServer().accept({})).toThrow(coded("BAD_CALL", "start"));
  const { server, url } = await accepting(context);
  await server.close();
  await expect(connect(url, { game })).rejects.toEqual(coded("SHUTDOWN"));
});
