// `signal`, `each` and `ready`.
import { connect } from "@rask/client";
import { defineGame, field } from "@rask/server";
import { expect, test, vi } from "vitest";
import { outcomeOf } from "../admission/support.ts";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  state: { round: field.uint(8) },
  entities: { coin: { label: field.string({ maxBytes: 100 }) }, gem: {} },
});

test("an abort at any moment of a join leaves no seat and no timer", async () => {
  const outcomes = new Set();
  for (let abortAtMs = 0; abortAtMs <= 60; abortAtMs += 5) {
    const { join, clock, advance, server } = await virtualGame();
    const stop = new AbortController();
    clock.schedule(abortAtMs, () => stop.abort());
    outcomes.add(await outcomeOf(join({ signal: stop.signal })));
    await advance(200);
    expect(server.stats()).toMatchObject({ players: 0, rooms: 0, connections: 0 });
    expect(clock.pendingTimers).toBe(0);
  }
  expect([...outcomes]).toEqual(["ABORTED", "OK"]);
});

test("an abort in the turn of the call opens no socket", async () => {
  const [WebSocket, stop] = [vi.fn(), new AbortController()];
  const connecting = connect("ws://127.0.0.1:1", { WebSocket, signal: stop.signal });
  stop.abort("unmounted");
  await expect(connecting).rejects.toMatchObject({ code: "ABORTED", cause: "unmounted" });
  expect(WebSocket).not.toHaveBeenCalled();
});

test.for([
  { signal: {} },
  { ticket: "" },
  { kind: 3 },
  { ticket: "t", spectator: true },
  { protocol: "plain", create: false },
])("%j is refused before a socket opens", async (options) => {
  expect(await outcomeOf(connect("ws://127.0.0.1:1", options))).toBe("BAD_OPTION");
});

test("each meets every entity once, whenever it is called, and cleans up", async () => {
  const { join, advance } = await virtualGame({
    game,
    onRoom: (room) => room.spawn("coin", { label: "a" }),
  });
  const { client, room } = await join();
  const logs = [[], [], []];
  const listen = (log) =>
    client.each("coin", ({ label }) => (log.push(`+${label}`), () => log.push(`-${label}`)));
  listen(logs[0]);
  const once = client.on("spawn", () => (once(), listen(logs[1])));
  await client.ready();
  const stop = listen(logs[2]);
  const coin = room.spawn("coin", { label: "b" });
  room.spawn("gem");
  await advance(200);
  room.despawn(coin);
  await advance(200);
  stop();
  room.spawn("coin", { label: "c" });
  await advance(200);
  expect(logs.map((log) => log.join(" "))).toEqual(["+a +b -b +c", "+a +b -b +c", "+a +b -b -a"]);
  expect(() => client.each("coins", () => {})).toThrow('no entity type "coins"');
});

test.for([
  ["the WebSocket", {}],
  ["the first format", { format: "v1" }],
  ["a lossy lane", { lane: { delayMs: 10, loss: 0.2 } }],
])("ready waits for all of a state that takes many ticks, on %s", async ([, options]) => {
  const { join, clock } = await virtualGame({
    game,
    limits: { maxSendBytesPerSecond: 20_000 },
    onRoom(room) {
      for (let at = 0; at < 500; at++) room.spawn("coin", { label: "x".repeat(100) });
      room.on("tick", () => (room.state.round = 1 + (room.tick % 200)));
    },
  });
  const { client } = await join(options);
  await client.ready();
  expect([client.entities.coin.size, client.state.round > 0]).toEqual([500, true]);
  expect(clock.now()).toBeGreaterThan(1500);
});

test("ready resolves in an empty room and after a drop, and rejects if the client closes first", async () => {
  const { join, cut } = await virtualGame();
  await (await join()).client.ready();
  const dropped = (await join()).client;
  cut(dropped);
  await dropped.ready();
  const { client } = await join();
  void client.close();
  expect(await outcomeOf(client.ready())).toBe("CLOSED");
});
