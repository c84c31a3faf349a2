// Rask's own client never trips a limit, however small it is and however hard the game pushes.
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";
import { coded, counted, game, upTo } from "./support.ts";

const LEAST = { messagesPerSecond: 5, messageBurst: 10, maxMessageBytes: 1100, ackWindow: 64 };

test.for([
  ["the default limits", {}, undefined],
  ["the default limits and a lane", {}, { delayMs: 10, loss: 0.05 }],
  ["the least limits", LEAST, undefined],
  ["the least limits and a lane", LEAST, { delayMs: 10, loss: 0.05 }],
  ["the least limits and a dead lane", LEAST, { loss: 1 }],
])("a busy client keeps within %s", async ([, limits, lane]) => {
  const { advance, server, join, until, resources } = await virtualGame({ game, limits });
  for (const at of upTo(100)) resources.set(`${at}.bin`, new Uint8Array(5000).fill(at));
  const { client, room, player } = await join({ lane });
  const heard = counted(room);
  room.on("tick", () => (player.nextInput(), room.state.score++));
  for (const n of upTo(2000)) {
    client.setState({ x: n, y: 0, status: 0 });
    client.sendInput({ jump: true });
    client.send("count", { n });
    if (n % 100 === 0) client.send("chat", { text: "x".repeat(1000) });
    await advance(5);
  }
  await until(() => client.status !== "connected" || heard.length === 2000);
  // Hashing takes real time.
  const loaded = () => client.status !== "connected" || client.resources.size === 100;
  await expect.poll(() => advance(1000).then(loaded)).toBe(true);
  expect(server.stats().refusals).toEqual({});
  expect(heard).toEqual(upTo(2000));
});

test.for([{}, LEAST])("what piled up in a stall arrives within %j", async (limits) => {
  const { advance, server, join } = await virtualGame({ game, limits, tickRate: 60 });
  const { client, network, room } = await join();
  room.on("tick", () => room.state.score++);
  network.websocket.set({ delayMs: 10_000 }, "outgoing");
  for (const x of upTo(1500)) {
    if (client.status !== "connected") break;
    if (x === 1) network.websocket.set({ delayMs: 10 }, "outgoing");
    client.setState({ x, y: 0, status: 0 });
    client.send("count", { n: x });
    await advance(10);
  }
  expect(server.stats().refusals).toEqual({});
});

test("the events that wait at a close keep within a small messageBurst", async () => {
  const { server, join, until } = await virtualGame({ game, limits: { messageBurst: 40 } });
  const { client, room } = await join();
  let heard = 0;
  room.onEvent("chat", () => heard++);
  upTo(100).forEach(() => client.send("chat", { text: "x".repeat(900) }));
  await until(client.close());
  await until(() => !room.isOpen);
  expect([heard, server.stats().refusals]).toEqual([100, {}]);
});

test("thousands of tiny resources keep within messageBurst", async () => {
  const { advance, server, join, resources } = await virtualGame({ limits: { messageBurst: 100 } });
  for (const at of upTo(5000)) resources.set(`${at}.bin`, Uint8Array.of(at));
  const { client } = await join({ socket: { delayMs: 100 } });
  const loaded = () => client.status !== "connected" || client.resources.size === 5000;
  await expect.poll(() => advance(500).then(loaded)).toBe(true);
  expect(server.stats().refusals).toEqual({});
});

test("a far client of a busy room keeps within a small ackWindow", async () => {
  const { server, advance, join } = await virtualGame({ game, limits: { ackWindow: 64 } });
  const { room } = await join({ socket: { delayMs: 150 } });
  const coins = upTo(2000).map(() => room.spawn("coin"));
  room.on("tick", () => coins.forEach((coin) => coin.x++));
  await advance(3000);
  expect(server.stats().refusals).toEqual({});
});

test("a client that talks faster than the others can listen is slowed, and nothing is lost", async () => {
  const limits = { maxBacklogBytes: 100_000, maxSendBytesPerSecond: 20_000 };
  const { server, clock, advance, join, until } = await virtualGame({ game, limits });
  const [ann, bob] = [await join(), await join()];
  ann.room.onEvent("count", (event) => bob.player.send("count", event));
  const heard = counted(bob.client);
  for (let n = 0; n < 8000 && clock.now() < 60_000; await advance(10)) {
    try {
      for (; n < 8000; n++) ann.client.send("count", { n });
    } catch (error) {
      expect(error).toEqual(coded("BACKLOG_FULL"));
    }
  }
  await until(() => heard.length === 8000 || bob.client.status === "closed");
  expect(server.stats().refusals).toEqual({});
  expect(heard).toEqual(upTo(8000));
});

test("a close waits for the events that the server has left unread", async () => {
  const limits = { maxBacklogBytes: 40_000, maxSendBytesPerSecond: 20_000 };
  const { join, until } = await virtualGame({ game, limits });
  const [ann, bob] = [await join(), await join()];
  const heard = counted(ann.room);
  ann.room.onEvent("chat", (event) => bob.player.send("chat", event));
  upTo(15).forEach(() => ann.client.send("chat", { text: "x".repeat(900) }));
  ann.client.send("count", { n: 1 });
  await until(ann.client.close());
  expect(heard).toEqual([1]);
});
