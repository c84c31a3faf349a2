// Every hook of game code, when it throws, rejects, hangs or calls back in.
import { defineGame, field } from "@rask/server";
import { expect, test, vi } from "vitest";
import { memoryDirectory } from "../../packages/server/src/directory/memory-directory.ts";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  entities: { hero: { x: field.uint(8), y: field.uint(8) } },
  events: { hi: {} },
});
const HOOKS = [
  ...["authenticate", "onRoom", "join", "tick", "timer", "event", "checkState", "interest"],
  ...["focus", "away", "back", "leave", "close", "onError", "logger"],
];
const FAULTS = {
  throws: () => JSON.parse("oops"),
  rejects: () => Promise.reject(new Error("oops")),
  kicks: ({ room }) => room?.players.forEach((player) => player.kick()),
  spawns: ({ room }) => room?.players.forEach(({ id }) => room.spawn("hero", { owner: id })),
  "closes the room": ({ room }) => room?.close(),
  "closes the server": ({ server }) => void server.close(),
};

/** Plays a game that reaches every hook. `hook` misbehaves once it is reached with two players. */
async function play(hook, fault) {
  const rooms = [];
  const notices = new Map();
  const early = ["authenticate", "onRoom", "leave", "close"].includes(hook);
  let hasFailed = false;
  function reach(name) {
    const room = rooms.at(-1);
    if (name !== hook || hasFailed || !(early || room?.players.size === 2)) return undefined;
    hasFailed = true;
    return fault({ room, server });
  }
  const log = () => reach("logger");
  const { server, join, advance, cut, until, clock } = await virtualGame({
    game,
    expectsErrors: true,
    logger: { debug: log, info: log, warn: log, error: log },
    onError: () => reach("onError"),
    authenticate: async () => (await reach("authenticate"), "user"),
    onRoom(room) {
      rooms.push(room);
      const seen = notices.set(room, []).get(room);
      for (const name of ["join", "away", "back", "leave", "close", "tick"]) {
        room.on(name, () => reach(name));
        if (name !== "tick") room.on(name, (player) => seen.push([name, player?.id]));
      }
      room.on("join", ({ id }) => room.spawn("hero", { owner: id }));
      room.every(50, () => reach("timer"));
      room.onEvent("hi", () => reach("event"));
      room.onEvent("hi", () => JSON.parse("for onError"));
      room.checkState(() => reach("checkState"));
      room.setInterest(
        hook === "focus" ? { radius: 9, focus: () => reach("focus") } : () => reach("interest"),
      );
      return reach("onRoom");
    },
  });

  const clients = [];
  for (let count = 0; count < 2; count++) {
    await join({ room: "r" }).then(({ client }) => clients.push(client), Boolean);
  }
  for (const client of clients.filter(({ status }) => status === "connected")) {
    client.send("hi", {});
    client.setState({ x: 1, y: 1, status: 0 });
  }
  await advance(100);
  if (clients[0]) cut(clients[0]);
  await advance(400);
  await until(Promise.all(clients.map((client) => client.close())));
  await advance(100);
  return { hasFailed, rooms, notices, server, clock };
}

test.for(HOOKS)("whatever %s does, each join has its leave and nothing stays", async (hook) => {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  for (const [name, fault] of Object.entries(FAULTS)) {
    const { hasFailed, rooms, notices, server, clock } = await play(hook, fault);
    const { connections, players } = server.stats();
    const left = [server.rooms.size, connections, players, clock.pendingTimers];
    expect([hasFailed, left], name).toEqual([true, [0, 0, 0, 0]]);
    for (const room of rooms) {
      const seen = notices.get(room);
      expect([seen.pop()[0], room.entities.hero.size], name).toEqual(["close", 0]);
      for (const id of new Set(seen.map(([, id]) => id))) {
        const story = seen.filter((each) => each[1] === id).map(([notice]) => notice);
        expect(story.join(" "), name).toMatch(/^join( away( back)?)? leave$/);
      }
    }
  }
  printed.mockRestore();
});

test("a logger that throws costs no player its seat, and is reported once", async () => {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  const fail = () => JSON.parse("oops");
  const logger = { debug: fail, info: fail, warn: fail, error: fail };
  const { join, server } = await virtualGame({ logger });
  await join();
  await join();
  expect([server.stats().players, printed.mock.calls.length]).toEqual([2, 1]);
  printed.mockRestore();
});

test.for(["publish", "release", "drain"])("a directory's %s may throw", async (method) => {
  const cluster = { ...memoryDirectory(), [method]: () => JSON.parse("oops") };
  const { join, server, errors } = await virtualGame({ cluster, expectsErrors: true });
  await join();
  await server.close();
  expect([server.rooms.size, errors[0]]).toEqual([0, expect.any(SyntaxError)]);
});

test("an interest that throws is reported once a tick, not once an entity", async () => {
  const { join, clock, errors } = await virtualGame({ game, expectsErrors: true });
  const { room } = await join();
  for (let count = 0; count < 50; count++) room.spawn("hero");
  const { tick } = room;
  room.setInterest(() => JSON.parse("oops"));
  clock.advance(100);
  expect(errors).toHaveLength(room.tick - tick);
});

test.for([async () => true, { radius: 9, focus: async () => ({ x: 0, y: 0 }) }])(
  "an interest that answers with a promise shows nothing, and says why",
  async (interest) => {
    const { join, clock, errors } = await virtualGame({ game, expectsErrors: true });
    const { room, client } = await join();
    room.setInterest(interest);
    room.spawn("hero");
    clock.advance(100);
    expect([client.entities.hero.size, errors[0]?.code]).toEqual([0, "BAD_CALL"]);
  },
);

test("a kick from an interest waits until the frame is sent, so no leave listener can tear it", async () => {
  const { join, clock } = await virtualGame({ game });
  const [ann, bob] = [await join(), await join()];
  const hero = ann.room.spawn("hero");
  clock.advance(200);
  const seen = [];
  ann.client.on("change", (_, { x, y }) => seen.push([x, y]));
  ann.room.on("leave", () => Object.assign(hero, { x: 2, y: 2 }));
  ann.room.setInterest(() => (bob.player.kick(), true));
  hero.x = 1;
  clock.advance(200);
  expect(seen).toEqual([
    [1, 0],
    [2, 2],
  ]);
});

test("an exception that escapes a room's tick ends that room alone", async () => {
  const { join, clock, errors } = await virtualGame({ game, expectsErrors: true });
  const [ann, bob] = [await join({ room: "a" }), await join({ room: "b" })];
  const told = [];
  ann.client.on("close", ({ code }) => told.push(code));
  const focus = () => ({ x: 1n, y: 1n });
  ann.room.spawn("hero");
  ann.room.setInterest({ radius: 9, focus });
  clock.advance(200);
  expect([told, bob.client.status]).toEqual([["SERVER_ERROR"], "connected"]);
  expect(errors[0]).toEqual(expect.any(TypeError));
});
