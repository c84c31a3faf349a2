import { once } from "node:events";
import { connect as connectTcp } from "node:net";
import { connect } from "@rask/client";
import { CREDIT, REQUEST } from "@rask/connection/internal-client";
import { expect, test } from "vitest";
import { join, plainClient, serve } from "../support/real-game.ts";
import {
  closedWith,
  coded,
  game,
  packed,
  packet,
  rawClient,
  roomWithMate,
  upTo,
} from "./support.ts";

/** A packet with `count` fragments of one event, from fragment `first` on. */
const fragments = (first, count, bytes, last) => (writer) => {
  writer.bool(false);
  for (const at of upTo(count)) {
    writer.uint(0b11, 2);
    writer.varUint(first + at);
    writer.bool(last);
    writer.bytes(bytes);
  }
  writer.bool(false);
};

test.for([
  ["states", plainClient, (client) => client.sendState(1, 2, 3)],
  ["pings", plainClient, (client) => client.socket.ping()],
  ["pongs", plainClient, (client) => client.socket.pong()],
  ["acknowledgements", rawClient, (client) => client.socket.send(packet(1, () => {}))],
  ["credits", rawClient, (client) => client.socket.send(packed(CREDIT, 1))],
  ["requests", rawClient, (client) => client.socket.send(packed(REQUEST, []))],
])("a flood of %s ends at messagesPerSecond", async ([, open, send], context) => {
  const limits = { messagesPerSecond: 50, messageBurst: 100 };
  const { url, leaves, expectPlaysOn } = await roomWithMate(context, { limits });
  const client = await open(context, url);
  upTo(1000).forEach(() => send(client));
  expect(await client.closed).toEqual(closedWith(4002, "messagesPerSecond (50)"));
  expect(leaves).toEqual(["RATE_LIMITED"]);
  await expectPlaysOn();
});

test("an event that never ends stops at maxMessageBytes", async (context) => {
  const { url, expectPlaysOn } = await roomWithMate(context, { limits: { maxMessageBytes: 2000 } });
  const { socket, closed } = await rawClient(context, url);
  for (const at of upTo(3)) {
    socket.send(packet(at + 1, fragments(4 * at, 4, new Uint8Array(256), false)));
  }
  expect(await closed).toEqual(closedWith(1009, "maxMessageBytes (2000)"));
  await expectPlaysOn();
});

test("a flood of events that the game passes on does not cost the listeners their seats", async (context) => {
  const { url, room, expectPlaysOn } = await roomWithMate(context);
  room.onEvent("count", (event, except) => room.broadcast("count", event, { except }));
  const { socket, closed } = await rawClient(context, url);
  const event = Uint8Array.of(Object.keys(game.events).sort().indexOf("count"), 0, 0, 0, 0);
  let heard = 0;
  room.onEvent("count", () => heard++);
  for (const at of upTo(600)) socket.send(packet(at + 1, fragments(100 * at, 100, event, true)));
  socket.close(1000);
  await closed;
  expect(heard).toBeGreaterThan(1000);
  await expectPlaysOn();
});

test("a client that never acknowledges is dropped at maxBacklogBytes", async (context) => {
  const limits = { maxBacklogBytes: 50_000 };
  const { url, room, leaves, expectPlaysOn } = await roomWithMate(context, { limits });
  const { closed, welcome } = await rawClient(context, url);
  room.on("tick", () => room.players.get(welcome.player)?.send("chat", { text: "x".repeat(9000) }));
  expect(await closed).toEqual(closedWith(4003, "maxBacklogBytes (50000)"));
  expect(leaves).toEqual(["BACKLOG_FULL"]);
  await expectPlaysOn();
});

test.for([
  ["plain", plainClient],
  ["native", rawClient],
])("a %s client that falls silent loses its seat", async ([, open], context) => {
  const { url, server } = await serve(context, {
    game,
    plainClients: true,
    limits: { silenceMs: 300, resumeMs: 100 },
  });
  const { closed } = await open(context, url, [], { autoPong: false });
  expect(await closed).toEqual(closedWith(4005, "silenceMs (300)"));
  await expect.poll(() => server.stats()).toMatchObject({ players: 0, rooms: 0, connections: 0 });
});

test("past maxConnections a client is refused, until another leaves", async (context) => {
  const { url } = await serve(context, { limits: { maxConnections: 2 } });
  const [first] = [await join(context, url), await join(context, url)];
  await expect(connect(url)).rejects.toEqual(coded("SERVER_FULL", "maxConnections (2)"));
  const plain = await plainClient(context, url);
  expect(await plain.closed).toEqual(closedWith(4006, "maxConnections (2)"));
  await first.close();
  await expect.poll(() => join(context, url)).toMatchObject({ status: "connected" });
});

test("unfinished handshakes are counted by address, and end at handshakeMs", async (context) => {
  const limits = { maxHandshakesPerAddress: 2, handshakeMs: 1500 };
  const { url, server } = await serve(context, { limits, trustProxy: true });
  const from = (address) =>
    plainClient(context, url, ["rask.1"], { headers: { "X-Forwarded-For": address } });
  const mute = [await from("192.0.2.1"), await from("192.0.2.1"), await from("192.0.2.2")];
  const third = await from("192.0.2.1");
  expect(await third.closed).toEqual(closedWith(4007, "maxHandshakesPerAddress (2)"));
  for (const { closed } of mute)
    expect(await closed).toEqual(closedWith(4004, "handshakeMs (1500)"));
  await from("192.0.2.1");
  expect(server.stats().connections).toBe(1);
});

test("hanging up and calling again does not pile up calls of authenticate", async (context) => {
  const answers = [];
  const authenticate = () => new Promise((resolve) => answers.push(resolve));
  const limits = { maxHandshakesPerAddress: 2, handshakeMs: 60_000 };
  const { url, server } = await serve(context, { authenticate, limits });
  for (let count = 0; count < 5; count++) {
    (await plainClient(context, url)).socket.terminate();
    await expect.poll(() => server.stats().connections).toBe(0);
  }
  expect(answers).toHaveLength(2);
  answers[0]();
  await plainClient(context, url);
  expect(answers).toHaveLength(3);
});

test("sockets that never finish their HTTP request are bounded too", async (context) => {
  const limits = { maxHandshakesPerAddress: 3, handshakeMs: 1000 };
  const { url, port, server } = await serve(context, { limits });
  const closes = upTo(8).map(() => {
    const socket = connectTcp(port, "127.0.0.1").on("error", () => {});
    socket.resume().write("GET / HTTP/1.1\r\nHost: x\r\n");
    return once(socket, "close").catch(() => {});
  });
  await Promise.all(closes);
  expect(server.stats().refusals).toEqual({ TOO_MANY_HANDSHAKES: 5, HANDSHAKE_TIMEOUT: 3 });
  for (let count = 0; count < 5; count++) await join(context, url);
});

test("a full room names roomCapacity, and seats do not count toward maxEntities", async (context) => {
  const { url, room, expectPlaysOn } = await roomWithMate(context, {
    roomCapacity: 2,
    limits: { maxEntities: 1 },
  });
  room.spawn("coin");
  expect(() => room.spawn("coin")).toThrow(/maxEntities/);
  await join(context, url, { game });
  const third = await plainClient(context, url);
  expect(await third.closed).toEqual(closedWith(4013, "roomCapacity (2)"));
  await expectPlaysOn();
});
