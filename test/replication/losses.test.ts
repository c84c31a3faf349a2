import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  entities: {
    coin: { x: field.float32(), y: field.float32() },
    // A float64 is sent whole, however evenly it changes.
    load: { x: field.float64() },
    sign: { text: field.string({ maxBytes: 500 }) },
  },
  events: {
    blob: { bytes: field.bytes({ maxBytes: 70_000 }) },
    found: { coin: field.ref() },
    flash: { text: field.string({ maxBytes: 500 }) },
  },
  unreliable: ["flash"],
});
const TICK_MS = 1000 / 30;

/** One client on a working datagram lane, with a log of all that it is told. */
async function joined(options = {}, lane = { delayMs: 50 }) {
  const world = await virtualGame({ game, ...options });
  const { client, network, received, room, player } = await world.join({ lane });
  await world.until(() => client.lane === player.lane && (!lane || client.lane === "datagram"));
  const notices = [];
  for (const kind of ["spawn", "change", "despawn"]) {
    client.on(kind, (_, entity) => notices.push([kind, entity.id, { ...entity }]));
  }
  const run = (ms) => world.clock.advance(ms);
  const loseTick = () => {
    network.datagrams.set({ loss: 1 }, "incoming");
    run(TICK_MS);
    network.datagrams.set({ loss: 0 }, "incoming");
  };
  run(1000);
  return { client, network, received, room, player, notices, run, loseTick };
}

test("a lost last update is repaired without further changes", async () => {
  const { client, room, player, run, loseTick } = await joined();
  const coin = room.spawn("coin");
  run(1000);
  coin.x = 5;
  loseTick();
  run(450);
  expect(client.entities.coin.get(coin.id).x).toBe(5);
  expect(player.stats.repairs).toBe(1);
});

test("when y is lost and then x changes, the client never has the new x with the old y", async () => {
  const { room, notices, run, loseTick } = await joined();
  const coin = room.spawn("coin");
  run(1000);
  coin.y = 1;
  loseTick();
  coin.x = 1;
  run(1000);
  expect(notices.map(([, , values]) => values)).toEqual([
    { x: 0, y: 0 },
    { x: 1, y: 1 },
  ]);
});

test("a lost spawn gives no half entity, and a lost despawn leaves no ghost", async () => {
  const { client, room, notices, run, loseTick } = await joined();
  const coin = room.spawn("coin", { y: 7 });
  loseTick();
  coin.x = 1;
  run(1000);
  room.despawn(coin);
  loseTick();
  const next = room.spawn("coin", { x: 9 });
  run(1000);
  expect(next.id).not.toBe(coin.id);
  expect(notices[0]).toEqual(["spawn", coin.id, { x: 1, y: 7 }]);
  expect(Object.fromEntries(client.entities.coin)).toEqual({ [next.id]: { x: 9, y: 0 } });
});

test.for([0, 1, 2, 3])(
  "an entity that leaves the view and returns is whole (losses %i)",
  async (losses) => {
    const { client, room, run, loseTick } = await joined();
    let visible = true;
    room.setInterest(() => visible);
    const coin = room.spawn("coin", { x: 1, y: 1 });
    run(1000);
    visible = false;
    if (losses & 1) loseTick();
    coin.y = 2;
    run(TICK_MS);
    visible = true;
    if (losses & 2) loseTick();
    coin.x = 3;
    run(1000);
    expect(client.entities.coin.get(coin.id)).toEqual({ x: 3, y: 2 });
  },
);

test("an event waits for the lost spawn that it names", async () => {
  const { client, room, run, loseTick } = await joined();
  const found = [];
  client.onEvent("found", ({ coin }) => found.push(client.entities.coin.has(coin)));
  const coin = room.spawn("coin");
  loseTick();
  room.broadcast("found", { coin: coin.id });
  run(1000);
  expect(found).toEqual([true]);
});

test("with more changes than the budget holds, nothing starves and priority counts", async () => {
  const { client, room, player, notices, run } = await joined({
    limits: { maxSendBytesPerSecond: 16_384 },
  });
  const loads = Array.from({ length: 1000 }, () => room.spawn("load"));
  room.setPriority(loads[999], 4);
  room.on("tick", () => loads.forEach((load) => (load.x = room.tick)));
  let blobs = 0;
  client.onEvent("blob", () => blobs++);
  room.broadcast("blob", { bytes: new Uint8Array(10_000) });
  const before = player.stats.bytesSent;
  run(10_000);

  const counts = new Map();
  for (const [, id] of notices) counts.set(id, (counts.get(id) ?? 0) + 1);
  expect(Math.min(...loads.map(({ id }) => counts.get(id) ?? 0))).toBeGreaterThanOrEqual(10);
  expect(counts.get(loads[999].id)).toBeGreaterThan(3 * counts.get(loads[500].id));
  expect(player.stats.bytesSent - before).toBeLessThan(16_384 * 10.5);
  expect(blobs).toBe(1);
});

test("the turn of an event that has expired goes to the state, not to an empty packet", async () => {
  const { client, room, received, run } = await joined(
    { limits: { maxSendBytesPerSecond: 600 } },
    null,
  );
  const text = "x".repeat(500);
  for (let count = 0; count < 4; count++) room.spawn("sign", { text });
  room.broadcast("flash", { text });
  received.length = 0;
  while (client.entities.sign.size < 4 && room.tick < 300) run(TICK_MS);
  expect(client.entities.sign.size).toBe(4);
  // Heartbeats are empty too, but they are urgent.
  const isUrgent = (packet) => packet[12] & 1;
  expect(received.filter((packet) => packet.length === 14 && !isUrgent(packet))).toEqual([]);
});

test.for([
  ["a narrow link", { bytesPerSecond: 30_000, maxQueueMs: 2000 }],
  ["heavy loss", { loss: 0.3 }],
])("the budget shrinks on %s and grows back", async ([, trouble]) => {
  const { network, room, player, run } = await joined();
  const loads = Array.from({ length: 400 }, () => room.spawn("load"));
  room.on("tick", () => loads.forEach((load) => (load.x = room.tick)));
  run(2000);
  const full = player.stats.budgetBytesPerSecond;

  network.datagrams.set(trouble, "incoming");
  network.websocket.set({ bytesPerSecond: trouble.bytesPerSecond ?? Infinity }, "incoming");
  run(15_000);
  expect(player.stats.budgetBytesPerSecond).toBeLessThan(full / 4);
  expect(player.stats.roundTripMs).toBeLessThan(500);

  network.datagrams.set({ bytesPerSecond: Infinity, loss: 0 }, "incoming");
  network.websocket.set({ bytesPerSecond: Infinity }, "incoming");
  run(10_000);
  expect(player.stats.budgetBytesPerSecond).toBe(full);
});

test("a WebSocket that is faster than the lane is kept alive without costing the lane anything", async () => {
  const { client, room, network, player, run } = await joined({}, { delayMs: 80, jitterMs: 30 });
  const coin = room.spawn("coin");
  room.on("tick", () => (coin.x = room.tick));
  client.on("tick", () => client.setState({ x: room.tick, y: 0, status: 0 }));
  // Long enough to forget the round trips from before the lane.
  run(30_000);
  const counts = () => [player.stats.packetsLost, client.stats.packetsLost];
  const onSocket = () => [
    network.websocket.links.outgoing.counts.sent,
    network.websocket.links.incoming.counts.sent,
  ];
  const [lost, sent] = [counts(), onSocket()];
  run(60_000);
  expect(counts()).toEqual(lost);
  expect(player.stats.budgetBytesPerSecond).toBe(2 ** 18);
  for (const way of [0, 1]) expect(onSocket()[way] - sent[way]).toBeOneOf([15, 16]);
});

test("a stalled WebSocket gets the newest state afterwards, not the backlog", async () => {
  const { client, network, room, notices, run } = await joined({}, null);
  const coin = room.spawn("coin");
  room.on("tick", () => (coin.x = room.tick));
  run(1000);
  network.websocket.set({ stallMs: 8000 }, "incoming");
  network.websocket.links.incoming.dropNext();
  run(7900);
  notices.length = 0;
  run(500);
  expect(client.entities.coin.get(coin.id).x).toBeGreaterThan(room.tick - 3);
  // The stall lasted 240 ticks, of which 12 have passed since.
  expect(notices.length).toBeLessThan(50);
});

test("an event at the size limit crosses a lossy lane in packets of at most 1,100 bytes", async () => {
  const { client, received, room, run } = await joined({}, { delayMs: 20, loss: 0.2 });
  const bytes = Uint8Array.from({ length: 65_530 }, (_, at) => at * 7);
  const echoes = [];
  room.onEvent("blob", (event, player) => player.send("blob", event));
  client.onEvent("blob", (event) => echoes.push(event.bytes));
  for (let count = 0; count < 20; count++) room.spawn("sign", { text: "x".repeat(500) });
  client.send("blob", { bytes });
  run(15_000);
  expect(echoes.map((echo) => Buffer.compare(echo, bytes))).toEqual([0]);
  expect(Math.max(...received.map(({ length }) => length))).toBeLessThanOrEqual(1100);

  const tooLarge = { bytes: new Uint8Array(65_537) };
  for (const send of [
    () => client.send("blob", tooLarge),
    () => room.broadcast("blob", tooLarge),
  ]) {
    expect(send).toThrow(expect.objectContaining({ code: "EVENT_TOO_LARGE" }));
  }
});

test.for([null, { delayMs: 50 }])("an idle room costs only heartbeats (lane %o)", async (lane) => {
  const { room, player, run } = await joined({}, lane);
  const coins = Array.from({ length: 100 }, () => room.spawn("coin", { x: 1 }));
  room.on("tick", () => coins.forEach((coin) => (coin.x = 1)));
  run(2000);
  const before = player.stats.bytesSent;
  run(60_000);
  expect((player.stats.bytesSent - before) / 60).toBeLessThan(25);
});
