// What one client, or one address, can make the server do. In virtual time, with raw clients.
import {
  CREDIT,
  PIECE,
  REQUEST,
  ROOMS,
  TO_LIST,
  TO_RESTART,
  TO_RESUME,
  WELCOME,
} from "@rask/connection/internal-client";
import { decode } from "@rask/protocol-codec";
import { defineGame, field } from "@rask/replication";
import { Schema } from "@rask/replication/internal-client";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";
import { closedWith, hello, packed, packet, upTo, wire } from "./support.ts";

const game = defineGame({
  entities: { coin: { x: field.uint(8) } },
  events: { blip: {}, chat: { text: field.string({ maxBytes: 60_000 }) } },
  unreliable: ["blip"],
  input: { jump: field.bool() },
});
const { fingerprint } = new Schema(game);
const noise = (length) => crypto.getRandomValues(new Uint8Array(length));

async function served(options = {}) {
  const world = await virtualGame({ game, ...options });
  /** A client that says HELLO and is answered at once. It keeps the last message of each kind. */
  async function visit({ path = "", address = "192.0.2.1", ...fields } = {}) {
    const last = new Map();
    const socket = {
      send(bytes) {
        const { extOpcode, payload } = decode(bytes);
        last.set(extOpcode, payload);
        client.heard?.(extOpcode, payload);
      },
      close: (code, reason) => (client.closed = { code, reason }),
    };
    const client = {
      got: (control) =>
        last.has(control.extOpcode) && wire.unpack(control, last.get(control.extOpcode))[0],
      send: (data) => socket.onmessage({ data }),
      drop: (code = 1006) => socket.onclose({ code }),
      again: (purpose, attempt = 1) => {
        const { room, secret } = client.got(WELCOME);
        return visit({ address, purpose, attempt, room, secret });
      },
    };
    world.server.accept(socket, { path, address });
    client.send(hello({ fingerprint, knows: [], ...fields }));
    await world.until(() => last.size > 0 || client.closed);
    return client;
  }
  /** Counts how often `step` ends within the time. */
  async function timesIn(durationMs, step) {
    let count = 0;
    const endMs = world.clock.now() + durationMs;
    for (; world.clock.now() < endMs && count < 3000; count++) await step();
    return count;
  }
  return { ...world, visit, timesIn };
}

test("kept seats count toward maxConnections, and their own players get back in", async () => {
  const { visit } = await served({ limits: { maxConnections: 2 } });
  const [ann, bob] = [await visit(), await visit()];
  ann.drop();
  expect((await visit()).closed).toEqual(closedWith(4006, "maxConnections (2)"));
  // The server has not noticed that Bob's socket is dead.
  for (const client of [ann, bob]) expect((await client.again(TO_RESUME)).closed).toBeUndefined();
});

test.for([
  [{ maxConnections: 10 }, 5],
  [{}, 50],
])("with %j, an address that drops its sockets holds %i rooms", async ([limits, rooms]) => {
  const { visit, server } = await served({ limits });
  for (const at of upTo(200)) (await visit({ path: `r${at}` })).drop();
  expect(server.stats().rooms).toBe(rooms);
  expect((await visit({ address: "192.0.2.2" })).closed).toBeUndefined();
});

test("seats that were taken and dropped all at once are not kept for long", async () => {
  const { visit, server, advance } = await served();
  const clients = [];
  for (const at of upTo(150)) clients.push(await visit({ path: `r${at}` }));
  for (const client of clients) client.drop();
  await advance(5100);
  expect(server.stats().rooms).toBeLessThanOrEqual(100);
});

test("a school joins at once, loses its network, and gets every seat back", async () => {
  const { visit, server, advance, clock } = await served({ roomCapacity: 30, tickRate: 2 });
  const pupils = [];
  while (pupils.length < 600) pupils.push(await visit());
  expect(clock.now()).toBe(0);
  await advance(3000);
  for (const pupil of pupils) pupil.drop();
  await visit();
  await advance(10_000);
  for (const pupil of pupils) await pupil.again(TO_RESUME);
  expect(server.stats()).toMatchObject({ players: 601, playersAway: 0, refusals: {} });
});

test("one address, or one IPv6 network, is refused at maxSeatsPerAddress", async () => {
  const { visit } = await served({ limits: { maxSeatsPerAddress: 2 } });
  const first = await visit({ address: "2001:db8::1" });
  await visit({ address: "2001:db8:0:0:1::2" });
  const third = await visit({ address: "2001:db8::3" });
  expect(third.closed).toEqual(closedWith(4006, "maxSeatsPerAddress (2)"));
  expect((await visit({ address: "2001:db8:0:1::3" })).closed).toBeUndefined();
  expect((await first.again(TO_RESTART)).closed).toBeUndefined();
});

test("a client that reloads in a loop is slowed, and keeps its seat", async () => {
  const { visit, timesIn } = await served();
  let page = await visit();
  const reloads = await timesIn(5000, async () => (page = await page.again(TO_RESTART)));
  expect(reloads).toBeLessThan(25);
  expect(page.closed).toBeUndefined();
});

test("joining and leaving in a loop is slowed, the more the larger the room is", async () => {
  const onRoom = (room) => upTo(2000).forEach(() => room.spawn("coin"));
  const { visit, timesIn, clock } = await served({ onRoom, tickRate: 1 });
  await visit({ path: "r", address: "192.0.2.2" });
  const joins = await timesIn(2000, async () => (await visit({ path: "r" })).drop(1000));
  expect(joins).toBeLessThan(120);
  const startMs = clock.now();
  await visit({ path: "r", address: "192.0.2.3" });
  expect(clock.now()).toBe(startMs);
});

test("listings in a loop are slowed, and do not delay their address's joins", async () => {
  const { visit, timesIn, clock } = await served({ limits: { handshakesPerSecond: 5 } });
  const list = async () => expect((await visit({ purpose: TO_LIST })).got(ROOMS).rooms).toEqual([]);
  expect(await timesIn(2000, list)).toBeLessThan(65);
  const startMs = clock.now();
  await visit();
  expect(clock.now()).toBe(startMs);
});

test("a handshake that would wait too long is refused", async () => {
  const { visit } = await served({ limits: { handshakesPerSecond: 1, handshakeMs: 1000 } });
  for (let count = 0; count < 10; count++) await visit();
  expect((await visit()).closed).toEqual(closedWith(4007, "handshakesPerSecond (1)"));
});

test("40,000 tiny unreliable events a second are slowed, with one line in the log", async () => {
  const lines = [];
  const logger = { debug() {}, info: (fields) => lines.push(fields) };
  const { visit, join, advance } = await served({ roomCapacity: 8, logger });
  const mates = await Promise.all(upTo(7).map(() => join({ room: "r" })));
  const { room } = mates[0];
  let heard = 0;
  for (const { client } of mates) client.onEvent("blip", () => {});
  room.onEvent("blip", (event, except) => (heard++, room.broadcast("blip", event, { except })));
  const sender = await visit({ path: "r" });
  const blips = (writer) => {
    writer.bool(false);
    upTo(400).forEach(() => (writer.uint(0b01, 2), writer.bytes(Uint8Array.of(0))));
    writer.bool(false);
  };
  for (const at of upTo(200)) {
    sender.send(packet(at + 1, blips));
    await advance(10);
  }
  expect(heard).toBeGreaterThan(4000);
  expect(heard).toBeLessThan(8000);
  expect(sender.closed).toBeUndefined();
  expect(lines).toMatchObject([{ code: "RATE_LIMITED", limit: "eventsPerSecond" }]);
});

test("packets full of inputs are slowed too", async () => {
  const { visit, server, advance } = await served();
  const sender = await visit({ path: "r" });
  const [player] = server.rooms.get("r").players.values();
  const inputs = (writer) => {
    writer.uint(0b101, 3);
    writer.varUint(1);
    upTo(800).forEach((at) => (writer.uint(0, 9), writer.bool(at < 799)));
    writer.bool(false);
  };
  for (const at of upTo(500)) {
    sender.send(packet(at + 1, inputs));
    await advance(4);
  }
  expect(sender.closed).toBeUndefined();
  expect(player.stats.bytesReceived).toBeLessThan(0.7 * server.stats().bytesReceived);
});

test("a sender that is slowed for longer than silenceMs stays connected", async () => {
  const limits = { maxSendBytesPerSecond: 8192, maxBacklogBytes: 70_000, silenceMs: 2000 };
  const { join, until, server } = await served({ limits });
  const [ann, bob] = [await join({ room: "r" }), await join({ room: "r" })];
  const [heard, drops] = [[], []];
  ann.room.onEvent("chat", (event) => bob.player.send("chat", event));
  ann.client.on("reconnecting", (error) => drops.push(error));
  bob.client.onEvent("chat", ({ text }) => heard.push(text.length));
  for (const length of [30_000, 2000]) ann.client.send("chat", { text: "x".repeat(length) });
  await until(() => heard.length === 2);
  expect([drops, server.stats().refusals]).toEqual([[], {}]);
});

/** A client that answers each piece, for two seconds or until 20,000 have come. */
async function downloads(onPiece) {
  const { visit, resources, advance } = await served();
  const { id, hash } = resources.set("level.bin", noise(60_000));
  const client = await visit();
  const request = packed(REQUEST, [{ id, hash, offset: 0 }]);
  const got = { pieces: 0, bytes: 0 };
  client.heard = (extOpcode, payload) => {
    if (extOpcode !== PIECE.extOpcode || ++got.pieces > 20_000) return;
    const [{ offset }, { length }] = wire.unpack(PIECE, payload);
    got.bytes += length;
    onPiece(client, got, offset + length === 60_000 && request);
  };
  client.send(request);
  client.send(packed(CREDIT, 1));
  await advance(2000);
  expect(client.closed).toBeUndefined();
  return got;
}

test("a file that is asked for again and again comes slowly", async () => {
  const { bytes } = await downloads((client, { pieces }, request) => {
    if (pieces === 1) client.send(packed(CREDIT, 2 ** 40));
    if (request) client.send(request);
  });
  expect(bytes).toBeGreaterThan(2e6);
  expect(bytes).toBeLessThan(7e6);
});

test("credit by the byte gets few pieces", async () => {
  const { pieces } = await downloads((client, { bytes }) => client.send(packed(CREDIT, bytes + 1)));
  expect(pieces).toBeLessThan(1600);
});

test("the clients of one address share downloadBytesPerSecond", async () => {
  const { visit, resources, advance, server } = await served({
    limits: { downloadBytesPerSecond: 20_000 },
  });
  const { id, hash } = resources.set("level.bin", noise(60_000));
  for (let count = 0; count < 20; count++) {
    const client = await visit();
    client.send(packed(CREDIT, 60_000));
    client.send(packed(REQUEST, [{ id, hash, offset: 0 }]));
  }
  await advance(2000);
  expect(server.stats().bytesSent).toBeLessThan(400_000);
});

test("long requests end at controlBytesPerSecond", async () => {
  const { visit } = await served();
  const client = await visit();
  const entry = { id: 1, offset: 0, hash: noise(32) };
  const request = packed(REQUEST, upTo(1500).fill(entry));
  upTo(20).forEach(() => client.send(request));
  expect(client.closed).toEqual(closedWith(4002, "controlBytesPerSecond (65536)"));
});
