import { setImmediate } from "node:timers/promises";
import { defineGame, field } from "@rask/server";
import { createTestServer } from "@rask/testing";
import { expect, onTestFinished, test } from "vitest";

const game = defineGame({
  state: { count: field.uint(16) },
  events: { add: { n: field.uint(8) }, hello: {} },
});
const coded = (code) => expect.objectContaining({ code });

function onRoom(room) {
  room.on("join", (player) => player.send("hello", {}));
  room.onEvent("add", ({ n }) => (room.state.count += n));
}

async function started(serverOptions = {}, options = {}) {
  const test = await createTestServer({ game, onRoom, ...serverOptions }, options);
  onTestFinished(() => test.close());
  return test;
}

test.for(["websocket", "datagram"])(
  "two clients play on the %s lane through a cut",
  async (lane) => {
    const test = await started({}, { network: "mobile", lane });
    const [ann, bob] = await Promise.all([
      test.connect({ room: "r" }),
      test.connect({ room: "r" }),
    ]);
    const notices = [];
    for (const name of ["reconnecting", "reconnected"]) ann.on(name, () => notices.push(name));
    await test.until(() => ann.lane === lane && bob.lane === lane);
    ann.send("add", { n: 2 });
    test.cut(ann);
    ann.send("add", { n: 3 });
    await test.until(() => bob.state.count === 5 && ann.state.count === 5 && ann.lane === lane);
    expect(notices).toEqual(["reconnecting", "reconnected"]);
    expect(test.server.rooms.get("r").players.size).toBe(2);
    expect(await test.listRooms()).toMatchObject([{ name: "r", players: 2 }]);
  },
);

test("the same seed gives the same run, and another seed another", async () => {
  async function run(seed) {
    const test = await started({}, { network: "awful", lane: "datagram", seed });
    test.server.resources.set("map.txt", Buffer.from("#.".repeat(5000)));
    const ann = await test.connect();
    const log = [ann.room];
    for (const name of ["state", "lane", "resource", "reconnected"]) {
      ann.on(name, () => log.push([name, test.clock.now()]));
    }
    for (let n = 0; n < 30; n++) {
      if (n === 9) test.cut(ann);
      ann.send("add", { n });
      await test.advance(500);
    }
    await ann.loaded();
    return [log, { ...ann.stats }];
  }
  const first = await run(7);
  expect(await run(7)).toEqual(first);
  expect(await run(8)).not.toEqual(first);
});

test("time passes only when asked, exactly as far, and a client misses no first event", async () => {
  const test = await started({}, { network: {} });
  const ann = await test.connect();
  let greetedAtMs;
  ann.onEvent("hello", () => (greetedAtMs = test.clock.now()));
  await setImmediate();
  expect(test.clock.now()).toBe(0);
  expect(await test.until(() => greetedAtMs)).toBe(test.clock.now());
  await Promise.all([test.advance(100), test.advance(500)]);
  expect(test.clock.now()).toBe(greetedAtMs + 500);
});

const fail = () => {
  throw new RangeError("A bug.");
};

test.for([
  ["a tick listener", (room) => room.on("tick", fail)],
  ["an async timer", (room) => room.after(200, async () => fail())],
  ["a client's listener", (_, ann) => ann.on("state", fail)],
])("an exception in %s fails the test", async ([, plant]) => {
  const logged = [];
  const test = await started({ onError: (error) => logged.push(error) });
  const ann = await test.connect({ room: "r" });
  plant(test.server.rooms.get("r"), ann);
  ann.send("add", { n: 1 });
  await expect(test.advance(1000)).rejects.toThrow(new RangeError("A bug."));
  expect(test.clock.now()).toBeLessThan(300);
});

test("an exception at either end of a room's life is not missed", async () => {
  await expect((await started({ onRoom: fail })).connect()).rejects.toThrow("A bug.");
  const test = await createTestServer({ onRoom: (room) => room.on("close", fail) });
  await test.connect();
  await expect(test.close()).rejects.toThrow("A bug.");
});

test("a player who is offline for too long loses its seat", async () => {
  const test = await started({ limits: { resumeMs: 5000 } });
  const ann = await test.connect();
  test.networkOf(ann).offline = true;
  test.cut(ann);
  await test.until(() => ann.status === "closed" && test.server.rooms.size === 0);
  expect(test.clock.now()).toBeGreaterThanOrEqual(5000);
});

test("authenticate may take real time, and its refusal is no failure", async () => {
  const authenticate = async ({ token }) =>
    (await setImmediate(token)) === "good" && { name: "Ann" };
  const test = await started({ authenticate });
  await expect(test.connect({ token: "bad" })).rejects.toEqual(coded("UNAUTHORIZED"));
  const { room, id } = await test.connect({ token: "good" });
  expect(test.server.rooms.get(room).players.get(id).user).toEqual({ name: "Ann" });
});

test("awaiting a client or the server runs the clock, and nothing is left running", async () => {
  const test = await createTestServer({ game, onRoom }, { network: "wifi", lane: "datagram" });
  const [ann, bob] = [await test.connect(), await test.connect()];
  ann.send("add", { n: 1 });
  await ann.close();
  await test.server.close({ graceMs: 1000 });
  expect(bob.state.count).toBe(1);
  await test.close();
  await test.advance(100);
  expect(test.clock.pendingTimers).toBe(0);
});

test("mistakes in a test have codes", async () => {
  const test = await started();
  await expect(test.until(() => false, { timeoutMs: 50 })).rejects.toEqual(coded("TIMED_OUT"));
  await expect(test.until(new Promise(() => {}))).rejects.toEqual(coded("TIMED_OUT"));
  const mistakes = [
    () => test.until(async () => false),
    () => test.advance("1s"),
    () => test.connect({ network: "3g" }),
    () => test.connect({ lane: "udp" }),
    () => createTestServer({}, { netwrok: "mobile" }),
    async () => test.cut({}),
  ];
  for (const mistake of mistakes)
    await expect(mistake()).rejects.toEqual(coded("INVALID_ARGUMENT"));
});
