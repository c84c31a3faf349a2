import { randomBytes } from "node:crypto";
import { CREDIT, REQUEST } from "@rask/connection/internal-client";
import { expect, test } from "vitest";
import { join as joinBytes, mp3, png } from "../../packages/resource-formats/test/fixtures.ts";
import { join, plainClient, serve } from "../support/real-game.ts";
import { cutSilently, virtualGame } from "../support/virtual-game.ts";
import {
  game,
  maskedFrame,
  packed,
  rawClient,
  roomWithMate,
  startTcpRelay,
  upTo,
} from "./support.ts";

const STATE = Buffer.from("80000000" + "0000803f" + "00000040" + "03000000", "hex");
const bigPng = (length) => joinBytes(png(), randomBytes(length));

test.for([
  [
    "at an odd offset of a larger buffer",
    [maskedFrame(0x89, [1]), maskedFrame(0x82, STATE), maskedFrame(0x89, [])],
  ],
  [
    "in fragments with a ping between",
    [
      maskedFrame(0x02, STATE.subarray(0, 5)),
      maskedFrame(0x89, []),
      maskedFrame(0x80, STATE.subarray(5)),
    ],
  ],
])("a message %s is read like any other", async ([, frames], context) => {
  const { url, mate } = await roomWithMate(context);
  const { socket } = await plainClient(context, url);
  socket._socket.write(Buffer.concat(frames));
  await expect.poll(() => [...mate.players.values()]).toEqual([{ x: 1, y: 2, status: 3 }]);
});

test("what was sent is what arrives, while sockets are backed up and buffers are reused", async (context) => {
  const { url, server } = await serve(context);
  const files = upTo(2).map((at) => server.resources.set(`${at}.png`, bigPng(8_000_000)));
  const slow = await plainClient(context, url);
  slow.socket.pause();
  const natives = [await join(context, url), await join(context, url)];
  await Promise.all(natives.map((client) => client.loaded()));
  slow.socket.resume();
  await expect.poll(() => slow.resources.length).toBe(2);
  for (const [at, { id, data }] of files.entries()) {
    const copies = [slow.resources[at], ...natives.map((client) => client.resources.get(id))];
    for (const copy of copies) expect(Buffer.compare(copy.data, data)).toBe(0);
  }
});

test.for(["plain", "native"])(
  "a %s client that stops reading holds one piece at most",
  async (kind, context) => {
    const sockets = [];
    const authenticate = ({ request }) => sockets.push(request.socket);
    const { url, server, room, expectPlaysOn } = await roomWithMate(context, { authenticate });
    const { socket } = await (kind === "plain" ? plainClient : rawClient)(context, url);
    socket.pause();
    await expect.poll(() => room.players.size).toBe(2);
    const { id, hash } = server.resources.set("big.png", bigPng(24_000_000));
    if (kind === "native") {
      socket.send(packed(CREDIT, 2 ** 40));
      socket.send(packed(REQUEST, [{ id, hash, offset: 0 }]));
    }
    await expect.poll(() => sockets[1].writableLength).toBeGreaterThan(0);
    for (let round = 0; round < 5; round++) await expectPlaysOn();
    expect(sockets[1].writableLength).toBeLessThan(40_000);
  },
);

test("a client that stops reading is closed when its socket holds maxBacklogBytes", async (context) => {
  const { url, server } = await serve(context, { game, limits: { maxBacklogBytes: 20_000 } });
  const { id, hash } = server.resources.set("big.bin", randomBytes(24_000_000));
  const { socket } = await rawClient(context, url);
  socket.pause();
  socket.send(packed(CREDIT, 2 ** 40));
  socket.send(packed(REQUEST, [{ id, hash, offset: 0 }]));
  const change = () => server.resources.set(`${"n".repeat(200)}.bin`, randomBytes(8));
  await expect
    .poll(() => (upTo(20).forEach(change), server.stats().refusals))
    .toEqual({ BACKLOG_FULL: 1 });
});

test("a client that vanishes loses its seat after silenceMs and resumeMs", async () => {
  const { advance, join } = await virtualGame();
  const { network, room, player } = await join();
  network.offline = true;
  cutSilently(network);
  await advance(14_000);
  expect(player.away).toBe(false);
  await advance(2000);
  expect(player.away).toBe(true);
  await advance(28_000);
  expect(room.players.size).toBe(1);
  await advance(2000);
  expect(room.players.size).toBe(0);
});

test.for([
  ["a busy", undefined],
  ["an idle", undefined],
  ["a busy", { delayMs: 10 }],
  ["an idle", { delayMs: 10 }],
])("a hidden tab stays current in %s room (lane %j)", async ([kind, lane]) => {
  const { clock, advance, server, join } = await virtualGame({ game });
  let hidden = false;
  const throttled = {
    now: () => clock.now(),
    schedule: (delayMs, callback) =>
      clock.schedule(hidden ? 60_000 - (clock.now() % 60_000) : delayMs, callback),
  };
  const { client, room } = await join({ clock: throttled, lane });
  await advance(1000);
  hidden = true;
  if (kind === "a busy") room.on("tick", () => room.state.score++);
  await advance(150_000);
  room.state.score = 60_000;
  await advance(100);
  expect(client.state.score).toBeGreaterThanOrEqual(60_000);
  expect([client.status, server.stats().refusals]).toEqual(["connected", {}]);
});

test.for(["plain", "native"])(
  "a %s client's download on a slow link outlasts silenceMs",
  async (protocol, context) => {
    const { port, server } = await serve(context, { limits: { silenceMs: 1000 } });
    const { id, data } = server.resources.set("big.png", bigPng(1_000_000));
    const relay = await startTcpRelay(context, port, { bytesPer10Ms: 4000 });
    const client = await join(context, relay.url, { protocol });
    await expect.poll(() => client.resources.size).toBe(1);
    expect(Buffer.compare(client.resources.get(id).data, data)).toBe(0);
    expect(server.stats().refusals).toEqual({});
  },
);

test("a plain client that is slow to start reading gets hundreds of small resources", async (context) => {
  const { url, server } = await serve(context);
  for (const at of upTo(300)) server.resources.set(`${at}.mp3`, mp3(2));
  const client = await plainClient(context, url);
  client.socket.pause();
  await expect.poll(() => server.stats().bytesSent).toBeGreaterThan(300 * mp3(2).length);
  client.socket.resume();
  await expect.poll(() => client.resources.length, { timeout: 5000 }).toBe(300);
  expect(client.socket.readyState).toBe(client.socket.OPEN);
});
