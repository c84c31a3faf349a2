import { defineGame, field, Refusal } from "@rask/server";
import { createRandom } from "@rask/netsim";
import { describe, expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  state: { clock: field.float64() },
  entities: {
    hero: {
      x: field.fixed({ min: 0, max: 10_000, step: 0.25 }),
      noise: field.float64(),
      name: field.string({ maxBytes: 20 }),
      log: field.array(field.float64(), { maxLength: 2000 }),
      gold: field.private(field.uint(8)),
      ammo: field.groupOnly(field.uint(8)),
    },
  },
  events: { letter: { text: field.string({ maxBytes: 2000 }) }, ping: {}, wave: {} },
  unreliable: ["ping"],
  requests: { draw: { result: { card: field.float64() } }, fold: {}, cheat: {} },
});

const sumOf = (part) =>
  typeof part === "number" ? part : Object.values(part).reduce((sum, it) => sum + sumOf(it), 0);

async function table(how = {}, options = {}) {
  const match = await virtualGame({ game, roomCapacity: 8, ...options });
  const ann = await match.join({ room: "r", ...how });
  await match.advance(500);
  return { ...match, ann, room: ann.room };
}

describe.for(["v1", "v2"])("in format %s", (format) => {
  test("each field is charged what it takes on the wire", async () => {
    const { room, advance } = await table({ format });
    const hero = room.spawn("hero", { name: "Ann" });
    room.on("tick", () => Object.assign(hero, { x: hero.x + 1, noise: room.tick / 7 }));
    await advance(500);

    const profile = room.profile();
    await advance(1000);
    const { bytes, ticks, durationMs } = profile.read();
    expect([ticks, durationMs]).toEqual([30, 1000]);
    expect(Object.keys(bytes.types)).toEqual(["hero"]);
    // Steady motion is one bit in the second format, and its 16 in the first.
    const x = format === "v2" ? 30 / 8 : 60;
    expect(bytes.types.hero).toEqual({ x, noise: 240, $header: expect.any(Number) });
    expect(bytes.headers / ticks).toBeGreaterThan(12);
    expect(bytes.headers / ticks).toBeLessThan(20);
  });

  test("a field that takes many packets is charged for all of them", async () => {
    const { room, advance } = await table({ format });
    const profile = room.profile();
    room.spawn("hero", { log: Array.from({ length: 2000 }, (_, at) => at / 7) });
    await advance(2000);

    const { types, total } = profile.read().bytes;
    expect(types.hero.log).toBeCloseTo(16_000, -1);
    expect(types.hero.noise).toBeCloseTo(8);
    expect(total).toBeLessThan(17_500);
  });

  test.for([
    ["a WebSocket", {}, {}],
    ["a lossy lane", { lane: { delayMs: 20, loss: 0.1 } }, {}],
    ["a tight budget", {}, { limits: { maxSendBytesPerSecond: 4000 } }],
  ])("on %s, the parts add up to what the players were sent", async ([, how, options]) => {
    const { room, advance, join } = await table({ format, ...how }, options);
    const random = createRandom(1);
    const heroes = Array.from({ length: 40 }, () => room.spawn("hero"));
    room.on("tick", () => {
      for (const hero of heroes.slice(0, room.tick % 40)) hero.x = random() * 10_000;
      if (room.tick % 7 === 0) heroes[0].noise = random();
      if (room.tick % 10 === 0) room.broadcast("letter", { text: "x".repeat(300) });
    });
    const sent = () => sumOf([...room.players.values()].map(({ stats }) => stats.bytesSent));
    const [profile, before] = [room.profile(), sent()];
    await join({ room: "r", format, ...how });
    await advance(5000);

    const { total, ...parts } = profile.read().bytes;
    expect(total).toBe(sent() - before);
    expect(sumOf(parts)).toBeCloseTo(total);
    expect(parts.copies > 0).toBe(!!how.lane);
    // What is left over is no more than 300 packets' headers and their entities' ids can be.
    expect(parts.headers).toBeGreaterThan(2000);
    expect(parts.headers).toBeLessThan(0.45 * total);
    expect(parts.types.hero.x).toBeGreaterThan(parts.types.hero.noise);
  });
});

test("events and answers are charged by name, and those that nobody handles are counted", async () => {
  const { room, ann, advance } = await table({}, { expectsErrors: true });
  room.onEvent("ping", () => {});
  room.onRequest("draw", () => ({ card: 1 }));
  room.onRequest("cheat", () => Promise.reject(new Refusal("NO", "No.")));
  ann.client.send("wave", {});
  await ann.client.request("fold").catch(() => {});

  const profile = room.profile();
  for (const name of ["wave", "ping"]) ann.client.send(name, {});
  room.broadcast("letter", { text: "x".repeat(1000) });
  room.broadcast("ping", {});
  await ann.client.request("draw");
  await ann.client.request("cheat").catch(() => {});
  await advance(100);

  const { bytes, unhandled } = profile.read();
  expect(bytes.events).toEqual({ letter: 1003, ping: 1 });
  expect(bytes.answers).toEqual({ draw: 10, $failure: 17 });
  expect(unhandled).toEqual({ events: { wave: 2 }, requests: { fold: 1 } });
});

test("profiles run side by side, each read starts afresh, and a stopped one hears nothing", async () => {
  const { room, advance } = await table();
  room.on("tick", () => room.state.clock++);
  const [first, second] = [room.profile(), room.profile()];
  await advance(1000);
  expect(first.read().bytes.types.$state.clock).toBe(240);
  first.stop();
  await advance(1000);

  expect(first.read()).toMatchObject({ ticks: 0, meanTickMs: 0, bytes: { total: 0 } });
  expect(second.read().bytes.types.$state.clock).toBe(480);
});

test("a tick's time is that of its own room", async () => {
  const { room, join, clock, advance } = await table();
  const { room: other } = await join({ room: "other" });
  let spentMs = 0;
  const now = clock.now.bind(clock);
  clock.now = () => now() + spentMs;
  room.on("tick", () => (spentMs += room.tick % 2 ? 1 : 3));
  const [profile, ofOther] = [room.profile(), other.profile()];
  await advance(1000);

  const { meanTickMs, maxTickMs } = profile.read();
  expect(meanTickMs).toBeCloseTo(2, 0);
  expect(maxTickMs).toBeCloseTo(3);
  expect(ofOther.read().maxTickMs).toBe(0);
});

test("profiling changes no byte", async () => {
  async function play(isProfiled) {
    const { room, ann, advance } = await table({ lane: { delayMs: 20, loss: 0.1 } });
    const hero = room.spawn("hero");
    room.on("tick", () => hero.log.splice(0, room.tick % 2, (hero.x += room.tick % 5)));
    if (isProfiled) room.profile();
    ann.received.length = 0;
    await advance(2000);
    return ann.received;
  }
  expect(await play(true)).toEqual(await play(false));
});

test("visibleFields follows owners, groups and the interest", async () => {
  const { room, ann, join, advance } = await table();
  const [bob, cat] = [await join({ room: "r" }), await join({ room: "r" })];
  const hero = room.spawn("hero", { owner: ann.player.id });
  const ghost = room.spawn("hero", { name: "ghost" });
  room.setGroup(hero, "red");
  bob.player.groups.add("red");
  room.setInterest((_, __, { name }) => name !== "ghost");
  await advance(100);

  const { visibleFields } = room.profile();
  const everyone = ["log", "name", "noise", "x"];
  expect(visibleFields(ann.player, hero)).toEqual(["ammo", "gold", ...everyone]);
  expect(visibleFields(bob.player, hero)).toEqual(["ammo", ...everyone]);
  expect(visibleFields(cat.player, hero)).toEqual(everyone);
  expect(visibleFields(cat.player, ghost)).toBeUndefined();
  expect(() => visibleFields(cat.player, {})).toThrow(
    expect.objectContaining({ code: "BAD_CALL" }),
  );
});
