// `loadRoom`, `checkJoin`, `keepAliveMs` and tickets, in virtual time.
import { connect } from "@rask/client";
import * as codec from "@rask/protocol-codec";
import { createServer, defineGame, field, Refusal } from "@rask/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../support/real-game.ts";
import { virtualGame } from "../support/virtual-game.ts";
import { delay, gate, outcomeOf, times } from "./support.ts";

const game = defineGame({
  state: { secret: field.string({ maxBytes: 20 }) },
  params: { n: field.uint(8) },
});
const never = { then() {} };
const withHook = {
  loadRoom: (hook) => ({ loadRoom: hook }),
  checkJoin: (hook) => ({ onRoom: (room) => room.checkJoin(hook) }),
};

test.for(Object.keys(withHook))(
  "a %s that throws refuses that join, and is reported",
  async (name) => {
    const fault = new Error("postgres://secret");
    const hook = vi.fn().mockRejectedValueOnce(fault);
    const { join, errors, server } = await virtualGame({
      ...withHook[name](hook),
      expectsErrors: true,
    });
    const error = await join({ room: "r" }).catch((error) => error);
    expect(error.code).toBe("SERVER_ERROR");
    expect(error.message).not.toContain("postgres");
    expect([errors, server.stats().rooms]).toEqual([[fault], 0]);
    expect((await join({ room: "r" })).client.room).toBe("r");
  },
);

test.for(Object.keys(withHook))("a %s that hangs times out, and is reported", async (name) => {
  const hook = vi.fn().mockReturnValueOnce(never);
  const { join, errors, advance, server } = await virtualGame({
    ...withHook[name](hook),
    expectsErrors: true,
  });
  expect(await outcomeOf(join({ room: "r" }))).toBe("HANDSHAKE_TIMEOUT");
  await advance(100);
  expect(errors).toMatchObject([{ message: `${name} did not end within handshakeMs (5000).` }]);
  expect(server.stats().rooms).toBe(0);
  expect((await join({ room: "r" })).client.room).toBe("r");
});

test.for(Object.keys(withHook))("a %s counts against its address after a hang-up", async (name) => {
  const ended = gate();
  const hook = vi.fn(() => ended.promise);
  const { url, server } = await serve(
    { onTestFinished },
    { ...withHook[name](hook), limits: { maxHandshakesPerAddress: 1 } },
  );
  const stop = new AbortController();
  void outcomeOf(connect(url, { signal: stop.signal }));
  await expect.poll(() => hook).toHaveBeenCalled();
  stop.abort();
  await expect.poll(() => server.stats().connections).toBe(0);
  expect(await outcomeOf(connect(url))).toBe("TOO_MANY_HANDSHAKES");
  ended.open();
  await expect.poll(() => server.stats().rooms).toBe(0);
  await (await connect(url)).close();
});

test("nothing of the room reaches a client that is being checked, or is refused", async () => {
  const { join, clock } = await virtualGame({
    game,
    onRoom(room) {
      room.on("tick", () => (room.state.secret = `card ${room.tick}`));
      room.checkJoin(({ params }) => delay(clock, 1000, () => params.n === 1));
    },
  });
  const { client } = await join({ room: "r", params: { n: 1 } });
  const opcodes = [];
  const decode = (bytes) => (opcodes.push(codec.decode(bytes).extOpcode), codec.decode(bytes));
  expect(await outcomeOf(join({ room: "r", codec: { ...codec, decode } }))).toBe("REFUSED");
  expect([opcodes, client.seats.size]).toEqual([[15], 1]);
});

test("a join waits for a seat whose holder may be refused, and is full only after that", async () => {
  const { join, clock } = await virtualGame({
    game,
    roomCapacity: 1,
    onRoom: (room) => room.checkJoin(({ params }) => delay(clock, 500, () => params.n > 0)),
  });
  const outcomes = await times(3, (n) => outcomeOf(join({ room: "r", params: { n } })));
  expect(outcomes).toEqual(["REFUSED", "OK", "ROOM_FULL"]);
});

test("a client that gives up frees its seat while its check still runs", async () => {
  const { join, clock, advance } = await virtualGame({
    game,
    roomCapacity: 1,
    onRoom: (room) =>
      room.checkJoin(({ params }) => params.n > 0 || delay(clock, 4000, () => true)),
  });
  const stop = new AbortController();
  const first = outcomeOf(join({ room: "r", signal: stop.signal }));
  await advance(100);
  const second = join({ room: "r", params: { n: 1 } });
  clock.schedule(100, () => stop.abort());
  const { room } = await second;
  expect([await first, clock.now() < 400]).toEqual(["ABORTED", true]);
  await advance(5000);
  expect(room.players.size).toBe(1);
});

test("a room that is locked or closed during a check admits nobody", async () => {
  for (const [change, code] of [
    [(room) => (room.locked = true), "ROOM_LOCKED"],
    [(room) => room.close(), "ROOM_CLOSED"],
  ]) {
    const { join } = await virtualGame({
      onRoom: (room) => room.checkJoin(async () => void change(room)),
    });
    expect(await outcomeOf(join({ room: "r" }))).toBe(code);
  }
});

test("checks run in order until one refuses, and can be removed", async () => {
  const calls = [];
  let remove;
  const { join } = await virtualGame({
    onRoom(room) {
      room.keepAliveMs = Infinity;
      room.checkJoin(() => calls.push("first"));
      remove = room.checkJoin(() => new Refusal("NOT_YET"));
      room.checkJoin(() => calls.push("third"));
    },
  });
  await expect(join({ room: "r" })).rejects.toMatchObject({ reason: "NOT_YET" });
  remove();
  await join({ room: "r" });
  expect(calls).toEqual(["first", "first", "third"]);
});

test("a burst for any seat fills rooms that are still loading", async () => {
  const { join, clock, server } = await virtualGame({
    roomCapacity: 4,
    loadRoom: () => delay(clock, 1000),
  });
  await times(12, () => join());
  expect([...server.rooms.values()].map(({ players }) => players.size)).toEqual([4, 4, 4]);
  expect(clock.now()).toBeLessThan(1200);
});

test("a listener that comes too late for the first join is warned of, once", async () => {
  const warn = vi.fn();
  const logger = { debug() {}, info() {}, warn };
  const late = await virtualGame({
    logger,
    async onRoom(room) {
      await delay(late.clock, 100);
      room.on("join", () => {});
    },
  });
  const inTime = await virtualGame({
    logger,
    onRoom: (room) => room.on("join", () => room.after(10, () => room.on("join", () => {}))),
  });
  for (const { join, advance } of [inTime, late]) {
    expect(warn).not.toHaveBeenCalled();
    await times(2, (at) => join({ room: `r${at}` }));
    await advance(200);
  }
  expect(warn.mock.calls).toEqual([[{}, expect.stringMatching(/^A join listener came too late/)]]);
});

test("a room stays for keepAliveMs after its last player, and refused joins add nothing", async () => {
  const { join, advance, server } = await virtualGame({
    onRoom: (room) => (room.keepAliveMs = 1000),
  });
  const { client, room } = await join({ room: "r" });
  await client.close();
  await advance(800);
  const again = await join({ room: "r" });
  expect(again.room).toBe(room);
  await advance(2000);
  await again.client.close();
  room.checkJoin(() => false);
  await advance(700);
  expect(await outcomeOf(join({ room: "r" }))).toBe("REFUSED");
  expect(server.rooms.get("r")).toBe(room);
  await advance(350);
  expect(server.rooms.size).toBe(0);
});

test("a shutdown does not wait for an empty room, and leaves no timer", async () => {
  const { join, server, clock, advance } = await virtualGame({
    loadRoom: ({ name }) => name === "loading" && never,
    onRoom: (room) => (room.keepAliveMs = Infinity),
  });
  await (await join({ room: "empty" })).client.close();
  await (await server.createRoom()).reserve();
  const loading = outcomeOf(server.createRoom({ name: "loading" }));
  await advance(100);
  const closing = server.close({ graceMs: 1000 });
  expect(server.rooms.has("empty")).toBe(false);
  await closing;
  expect(await loading).toBe("SHUTDOWN");
  await advance(100);
  expect(clock.pendingTimers).toBe(0);
});

test("a ticket runs out, and a created room closes if nobody comes", async () => {
  const { join, advance, server } = await virtualGame({
    roomCapacity: 1,
    limits: { ticketMs: 1000 },
  });
  const table = await server.createRoom();
  await advance(900);
  const ticket = await table.reserve();
  await advance(900);
  expect(server.rooms.size).toBe(1);
  server.rooms.get(table.name).keepAliveMs = 3000;
  await advance(200);
  expect(await outcomeOf(join({ ticket }))).toBe("BAD_TICKET");
  await (await join({ ticket: await table.reserve() })).client.close();
  await advance(3100);
  expect(await outcomeOf(table.reserve())).toBe("ROOM_NOT_FOUND");

  await server.createRoom();
  await advance(1010);
  expect(server.rooms.size).toBe(0);
});

test("a ticket's holder resumes without it, and a refusal spends it", async () => {
  const { join, server, cut, advance } = await virtualGame({
    onRoom: (room) => room.checkJoin(({ user }) => user.isWelcome),
  });
  const table = await server.createRoom();
  const user = { isWelcome: true };
  const ticket = await table.reserve({ user });
  user.isWelcome = false;
  const { client } = await join({ ticket });
  cut(client);
  await advance(2000);
  expect(client.status).toBe("connected");
  const refused = await table.reserve({ user });
  expect(await outcomeOf(join({ ticket: refused }))).toBe("REFUSED");
  expect(await outcomeOf(join({ ticket: refused }))).toBe("BAD_TICKET");
});

test("loading rooms count against maxRooms, and an empty room makes way", async () => {
  const { join, server, advance } = await virtualGame({
    limits: { maxRooms: 2 },
    loadRoom: ({ name }) => name === "loading" && never,
    onRoom: (room) => (room.keepAliveMs = 60_000),
  });
  void outcomeOf(join({ room: "loading" }));
  const { client } = await join({ room: "a" });
  await expect(join({ room: "b" })).rejects.toMatchObject({
    code: "SERVER_FULL",
    message: "The server is at maxRooms (2).",
  });
  await client.close();
  await advance(50);
  await join({ room: "b" });
  expect([...server.rooms.keys()]).toEqual(["b"]);
  await server.close();
});

test("mistakes in calls and options have codes", async () => {
  const { server } = await virtualGame({ kinds: { table: {} } });
  const create = (options) => outcomeOf(server.createRoom({ kind: "table", ...options }));
  expect(await create({ kind: undefined })).toBe("UNKNOWN_KIND");
  expect(await create({ kind: "constructor" })).toBe("UNKNOWN_KIND");
  expect(await create({ name: ".." })).toBe("BAD_ROOM_NAME");
  expect(await create({ name: 7 })).toBe("BAD_ROOM_NAME");
  expect(await create({ metadata: { deep: {} } })).toBe("BAD_CALL");
  expect(await create({ capacity: 4 })).toBe("BAD_OPTION");
  expect(await create({ options: { unread: true } })).toBe("BAD_OPTION");
  const table = await server.createRoom({ kind: "table" });
  expect(await outcomeOf(table.reserve({ user: { greet() {} } }))).toBe("BAD_CALL");
  expect(() => (server.rooms.get(table.name).keepAliveMs = -1)).toThrow("keepAliveMs");

  for (const kinds of [
    {},
    [],
    null,
    { "": {} },
    { a: null },
    { a: { capacity: 2 } },
    { a: { tickRate: 0 } },
    { a: { loadRoom: 1 } },
  ]) {
    expect(() => createServer({ kinds })).toThrow(expect.objectContaining({ code: "BAD_OPTION" }));
  }
});
