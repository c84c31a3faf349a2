// What a save holds, and when a room is saved, restored and forgotten. In virtual time.
import { defineGame, field } from "@rask/server";
import { createTestServer } from "@rask/testing";
import { expect, test, vi } from "vitest";
import { outcomeOf } from "../admission/support.ts";

const game = defineGame({
  state: { turnEndsAt: field.uint(32), turns: field.uint(8) },
  entities: { unit: { x: field.uint(8), plan: field.groupOnly(field.uint(8)) } },
  params: { team: field.string({ maxBytes: 4 }) },
  requests: { slow: { args: { ms: field.uint(16) } } },
  events: { say: {} },
});

async function saved(options = {}, testOptions = {}) {
  const test = await createTestServer({ game, ...options }, { store: true, ...testOptions });
  const resumed = async (client, how) => {
    await test.restart(how);
    await test.until(() => client.status === "reconnecting");
    await test.until(() => client.status !== "reconnecting");
    await test.advance(200);
    return test.server.rooms.get(client.room);
  };
  return { test, resumed };
}

test("a restored room has all that it had, and its players come back without a join", async () => {
  const notices = [];
  const data = {
    deck: [1, undefined, null, NaN, -Infinity],
    seen: new Map([[{ a: 1n }, new Set(["x"])]]),
    at: new Date(5),
    raw: Uint8Array.of(0, 255),
    ...JSON.parse(
      '{ "odd": { "$": "Map", "__proto__": { "polluted": true } }, "half": "\\ud800\\n" }',
    ),
  };
  const loadRoom = vi.fn(({ options }) => options);
  const { test, resumed } = await saved({
    loadRoom,
    authenticate: ({ token }) => ({ name: token, since: new Date(1) }),
    onRoom(room, loaded) {
      notices.push(
        `${loaded.map} ${room.restored} ${[...room.players.values()].map(({ away }) => away)}`,
      );
      for (const name of "join leave away back suspend close".split(" "))
        room.on(name, () => notices.push(name));
      if (room.restored) return;
      room.data = structuredClone(data);
      Object.assign(room, {
        capacity: 5,
        spectatorCapacity: 1,
        keepAliveMs: Infinity,
        hidden: true,
      });
      room.on("join", (player) => {
        player.groups.add("red");
        player.streak = 3;
        player.setState({ x: 1, y: 2, status: 3 });
        room.despawn(room.spawn("unit"));
        room.setGroup(
          Object.assign(room.spawn("unit", { x: 7, plan: 9 }), { cooldown: [4] }),
          "red",
        );
        room.spawn("unit", { owner: player.id });
      });
    },
  });
  const table = await test.server.createRoom({
    name: "r",
    metadata: { bet: 1 },
    options: { map: "cave" },
  });
  const client = await test.connect({ room: "r", token: "Ada", params: { team: "red" } });
  const spectator = await test.connect({ room: "r", token: "Bo", spectator: true });
  const ticket = await table.reserve({ user: { name: "Cy" } });
  await test.advance(1000);
  const [before, [unit]] = [test.server.rooms.get("r"), client.entities.unit.values()];
  const heard = vi.fn();
  for (const name of ["spawn", "change", "despawn", "correction", "rollback"])
    client.on(name, heard);
  await test.advance(10);
  heard.mockClear();

  const room = await resumed(client);
  expect(notices).toEqual(["cave false ", "join", "suspend", "cave true true", "back"]);
  expect(room.data).toEqual(data);
  expect(Object.keys(room.data.odd)).toEqual(["$", "__proto__"]);
  expect(room).toMatchObject({
    capacity: 5,
    keepAliveMs: Infinity,
    hidden: true,
    metadata: { bet: 1 },
  });
  expect(room.tick).toBeGreaterThan(before.tick);
  expect(room.players.get(client.id)).toMatchObject({
    user: { name: "Ada", since: new Date(1) },
    params: { team: "red" },
    groups: new Set(["red"]),
    state: { x: 1, y: 2, status: 3 },
    streak: 3,
  });
  expect([...room.entities.unit.values()]).toMatchObject([
    { id: 3, x: 7, cooldown: [4] },
    { id: 4, owner: 1 },
  ]);
  expect([client.entities.unit.get(3) === unit, unit.plan, heard.mock.calls]).toEqual([
    true,
    9,
    [],
  ]);
  expect(room.spawn("unit").id).toBe(6);
  await test.until(() => spectator.status === "connected");
  expect([room.spectators.size, spectator.entities.unit.get(3).plan]).toEqual([1, undefined]);
  expect(room.players.get((await test.connect({ ticket })).id).user).toEqual({ name: "Cy" });
});

test("after a crash the client has the saved state, then a rollback, and ids go on beyond all that it saw", async () => {
  const { test, resumed } = await saved({ limits: { saveMs: 60_000 } });
  const client = await test.connect({ room: "r" });
  const room = test.server.rooms.get("r");
  const [kept, killed] = [room.spawn("unit", { x: 1 }), room.spawn("unit")];
  client.setState({ x: 5, y: 0, status: 0 });
  await test.advance(1000);
  await test.until(room.save());
  kept.x = 2;
  room.despawn(killed);
  const lost = room.spawn("unit");
  room.players.get(1).setState({ x: 9, y: 0, status: 0 });
  await test.advance(200);
  const log = [];
  for (const name of ["spawn", "change", "despawn"])
    client.on(name, (_, { id }) => log.push(`${name} ${id}`));
  client.on("rollback", () =>
    log.push(`rollback ${[...client.entities.unit.values()].map(({ x }) => x)}`),
  );
  client.on("correction", ({ x }) => log.push(`correction ${x}`));
  await test.advance(10);

  const restored = await resumed(client, { crash: true });
  expect(log).toEqual([
    "correction 9",
    "correction 5",
    `change ${kept.id}`,
    `spawn ${killed.id}`,
    `despawn ${lost.id}`,
    "rollback 1,0",
  ]);
  expect(restored.spawn("unit").id).toBeGreaterThan(lost.id + 1e6);
  client.setState({ x: 6, y: 0, status: 0 });
  await test.until(() => restored.players.get(1).state.x === 6);
});

test("a crash right after a restore is no clean shutdown", async () => {
  const { test, resumed } = await saved();
  const client = await test.connect();
  const rollback = vi.fn();
  client.on("rollback", rollback);
  await test.restart();
  await test.until(() => test.server.rooms.size > 0);
  await resumed(client, { crash: true });
  await test.advance(2000);
  expect(rollback).toHaveBeenCalledOnce();
});

test("a shutdown gives a request time, keeps later ones for the next server, and tells of one that hangs", async () => {
  const runs = [];
  const { test } = await saved({
    onRoom(room) {
      room.onEvent("say", () => runs.push(`say ${room.restored}`));
      room.onRequest(
        "slow",
        ({ ms }) =>
          new Promise((resolve) => room.after(ms, resolve, runs.push(`${ms} ${room.restored}`))),
      );
    },
  });
  const client = await test.connect();
  const ask = (ms) => outcomeOf(client.request("slow", { ms }));
  const outcomes = [ask(1000), ask(60_000)];
  await test.advance(100);
  test.clock.schedule(500, () => (outcomes.push(ask(10)), client.send("say", {})));
  await test.restart();
  expect(await test.until(Promise.all(outcomes))).toEqual(["OK", "OUTCOME_UNKNOWN", "OK"]);
  expect(runs).toEqual(["1000 false", "60000 false", "10 true", "say true"]);
});

test("a page that reloads gets its seat in a restored room, and one who never returns leaves", async () => {
  const left = [];
  const { test } = await saved({
    onRoom: (room) => room.on("leave", ({ id }, cause) => left.push([id, cause])),
  });
  const [first, second] = [
    await test.connect({ reconnect: false }),
    await test.connect({ reconnect: false }),
  ];
  await test.restart();
  await test.until(() => second.status === "closed");
  expect((await test.connect({ resumeToken: first.resumeToken })).id).toBe(first.id);
  await test.advance(31_000);
  expect(left).toEqual([[second.id, "SEAT_GONE"]]);
});

test("a room that empties is forgotten, unless it is persistent: then it sleeps and wakes", async () => {
  const { test } = await saved({
    onRoom(room) {
      room.persistent = room.name === "home";
      room.on("join", () => room.state.turns++);
      room.on("close", async () => (room.data.closes = ((await room.data.closes) ?? 0) + 1));
    },
  });
  for (const visit of [1, 2, 3]) {
    for (const room of ["home", "match"]) {
      const client = await test.connect({ room, create: visit === 1 || room === "match" });
      await test.advance(1000);
      expect(client.state.turns).toBe(room === "home" ? visit : 1);
      await client.close();
    }
    await test.advance(100);
    expect(test.server.rooms.size).toBe(0);
    if (visit === 2) await test.restart({ crash: true });
  }
  expect(await outcomeOf(test.server.createRoom({ name: "home" }))).toBe("ROOM_EXISTS");
  await test.advance(100);
  expect(test.server.rooms.get("home").data.closes).toBe(3);
  expect(await test.server.findRoom("match")).toBeUndefined();
});

test.for([true, false])("a last listener can await a save (persistent: %s)", async (persistent) => {
  const ends = [];
  const { test } = await saved({
    onRoom(room) {
      room.persistent = persistent;
      for (const name of ["leave", "close"])
        room.on(name, () => room.save().then(() => ends.push(name)));
    },
  });
  await (await test.connect()).close();
  await test.advance(50);
  expect(ends).toEqual(["leave", "close"]);
});

test("only a room that has changed is written, and many calls share a write", async () => {
  const { test } = await saved();
  await test.connect({ room: "r" });
  const room = test.server.rooms.get("r");
  const savesAfter = async (change, ms) => {
    const { saves } = test.server.stats();
    change();
    await test.advance(ms);
    return test.server.stats().saves - saves;
  };
  await test.advance(100);
  expect(await savesAfter(() => room.save(), 16_000)).toBe(0);
  expect(await savesAfter(() => room.state.turns++, 16_000)).toBe(1);
  expect(await savesAfter(() => (room.data.note = 1), 5000)).toBe(1);
  expect(
    await savesAfter(() => [1, 2, 3].map((note) => room.save((room.data.note = -note))), 1),
  ).toBe(1);
  expect(await savesAfter(() => room.reserve(), 300)).toBe(1);
  room.every(1, () => room.state.turnEndsAt++);
  expect(await savesAfter(() => {}, 20_000)).toBe(4);
});

class Deck {
  cards = [];
}
test.for([
  [
    (room) => (room.data.piles = [{ "top card": new Deck() }]),
    'room.data.piles[0]["top card"] cannot be saved: it is an instance of Deck.',
  ],
  [
    (room) => (room.data.by = new Map([["ada", () => {}]])),
    "room.data.by.ada cannot be saved: it is a function.",
  ],
  [
    (room) => (room.data.target = room.spawn("unit")),
    "room.data.target cannot be saved: it is an entity. Keep its id instead.",
  ],
  [
    (room) => (room.data.me = room.data),
    `room.data${".me".repeat(10)}... cannot be saved: it contains itself.`,
  ],
  [
    (room) => (room.players.get(1).user.db = Symbol()),
    "room.players.get(1).user.db cannot be saved: it is a symbol.",
  ],
])(
  "what cannot be saved is reported once by its path, and the last save stays (%#)",
  async ([spoil, message]) => {
    const errors = [];
    const { test, resumed } = await saved(
      { authenticate: () => ({}) },
      { onError: (error) => errors.push(error) },
    );
    const client = await test.connect({ room: "r" });
    const room = test.server.rooms.get("r");
    room.state.turns = 1;
    await test.until(room.save());
    spoil(room, room.state.turns++);
    await expect(test.until(room.save())).rejects.toMatchObject({ code: "BAD_SAVE", message });
    await test.advance(20_000);
    expect([errors.length, client.state.turns]).toEqual([1, 2]);
    expect((await resumed(client)).state.turns).toBe(1);
    expect(errors.map(({ code }) => code)).toEqual(["BAD_SAVE", "SHUTDOWN_TIMEOUT"]);
  },
);

test("a changed tickRate, or a game that the page cannot adapt to, closes it with GAME_MISMATCH", async () => {
  const wider = defineGame({ ...game, state: { ...game.state, turns: field.uint(16) } });
  for (const change of [{ tickRate: 60 }, { game: wider }, { game: wider, admitOutdated: true }]) {
    const { test, resumed } = await saved();
    const client = await test.connect();
    const closed = vi.fn();
    client.on("close", closed);
    await resumed(client, { serverOptions: { game, ...change } });
    expect(closed.mock.calls).toMatchObject([[{ code: "GAME_MISMATCH" }]]);
    expect((await test.connect({ resumeToken: client.resumeToken })).id).toBe(client.id);
  }
});

test("a request that the new game lacks fails, and the page is outdated", async () => {
  const { test, resumed } = await saved();
  const client = await test.connect();
  let outcome;
  client.on("reconnecting", () => (outcome = outcomeOf(client.request("slow", { ms: 1 }))));
  await resumed(client, {
    serverOptions: { game: defineGame({ ...game, requests: {} }), admitOutdated: true },
  });
  expect([await outcome, client.outdated, client.status]).toEqual(["OUTDATED", true, "connected"]);
});

test("without a store, save fails and a shutdown ends the game", async () => {
  const { test } = await saved({}, { store: false });
  const client = await test.connect({ room: "r" });
  expect(await outcomeOf(test.server.rooms.get("r").save())).toBe("BAD_CALL");
  await test.restart();
  await test.advance(100);
  expect(client.status).toBe("closed");
});

test("while loadRoom fails at once for a saved room, its players wait", async () => {
  let isDown = false;
  const loadRoom = () => {
    if (isDown) throw new Error("The database is down.");
  };
  const onRoom = (room) => room.state.turns++;
  const { test } = await saved({ loadRoom, onRoom }, { onError() {} });
  const client = await test.connect({ room: "r" });
  isDown = true;
  await test.restart();
  await test.advance(3000);
  expect(client.status).toBe("reconnecting");
  await expect(test.server.findRoom("r")).rejects.toMatchObject({ code: "SERVER_ERROR" });

  isDown = false;
  await test.until(() => client.state.turns === 2);
});
