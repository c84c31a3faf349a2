import { inspect } from "node:util";
import { createServer, defineGame, field } from "@rask/server";
import { describe, expect, test } from "vitest";
import { coded, upTo } from "../network/support.ts";
import { virtualGame } from "../support/virtual-game.ts";

const item = field.struct({
  kind: field.enum(["sword", "bow"]),
  stats: field.struct({ damage: field.uint(8) }),
});
const name = field.string({ maxBytes: 20 });
const game = defineGame({
  state: {
    endsAt: field.float64(),
    seconds: field.uint(32),
    startsAt: field.float32(),
    board: field.array(field.uint(4), { maxLength: 100_000 }),
    chat: field.array(field.string({ maxBytes: 200 }), { maxLength: 100 }),
  },
  entities: {
    hero: {
      bag: field.array(item, { maxLength: 6 }),
      skills: field.map(name, field.uint(8), { maxSize: 4 }),
      pet: field.optional(item),
      look: field.json({ maxBytes: 100 }),
      scrolls: field.array(field.bytes({ maxBytes: 4 }), { maxLength: 2 }),
    },
  },
});
const sword = (damage) => ({ kind: "sword", stats: { damage } });
const start = () => ({ bag: [4, 2, 3, 1].map(sword), skills: new Map([["fire", 1]]) });

async function joined(options) {
  const warnings = [];
  const logger = {
    debug() {},
    info() {},
    error() {},
    warn: (...args) => warnings.push(args.at(-1)),
  };
  const world = await virtualGame({ game, logger });
  const { client, room } = await world.join(options);
  const hero = room.spawn("hero", start());
  const seen = await world.until(() => client.entities.hero.get(hero.id));
  return { ...world, client, room, hero, seen, warnings };
}

test.for([
  ({ bag }) => bag[3].stats.damage++,
  ({ bag }) => bag.push(sword(8), sword(9)),
  ({ bag }) => bag.pop(),
  ({ bag }) => bag.shift(),
  ({ bag }) => bag.unshift(sword(8)),
  ({ bag }) => bag.splice(-3, 2, sword(8)),
  ({ bag }) => bag.sort((a, b) => a.stats.damage - b.stats.damage),
  ({ bag }) => bag.reverse(),
  ({ bag }) => bag.fill(sword(8), 1, -1),
  ({ bag }) => bag.copyWithin(0, 2),
  ({ bag }) => (bag.length = 1),
  ({ bag }) => ([bag[0], bag[3]] = [bag[3], bag[0]]),
  ({ bag }) => bag.push(bag.shift()),
  ({ bag }) => Array.prototype.splice.call(bag, 1, 2),
  ({ bag }) => upTo(200).forEach((damage) => bag.splice(1, 2, sword(damage), sword(1))),
  (hero) => (hero.bag = hero.bag.filter(({ stats }) => stats.damage > 2)),
  ({ skills }) => skills.set("ice", 2).set("fire", 3),
  ({ skills }) => skills.delete("fire"),
  ({ skills }) => skills.clear(),
  ({ skills }) => skills.set("__proto__", 1).set("constructor", 2).set("", 3),
])("%s does what it does to plain values, and arrives", async (edit) => {
  const { hero, seen, advance } = await joined();
  const model = start();
  expect(edit(hero)).toEqual(edit(model));
  await advance(200);
  for (const end of [hero, seen]) {
    expect(end.bag).toEqual(model.bag);
    expect([...end.skills]).toEqual([...model.skills]);
  }
});

test("nested values spread, iterate and print like plain ones, at both ends", async () => {
  const { hero, seen } = await joined();
  const { bag, skills } = start();
  for (const end of [hero, seen]) {
    expect(JSON.stringify(end.bag)).toBe(JSON.stringify(bag));
    expect(inspect([end.bag, end.skills], { depth: 4 })).toBe(inspect([bag, skills], { depth: 4 }));
    expect({ ...end.bag[0].stats }).toStrictEqual({ damage: 4 });
    expect([Array.isArray(end.bag), end.skills instanceof Map]).toEqual([true, true]);
  }
});

test("assigning copies", async () => {
  const { hero } = await joined();
  const given = sword(5);
  hero.pet = given;
  given.stats.damage++;
  hero.bag[0] = hero.pet;
  hero.bag[0].stats.damage = 9;
  expect(hero.pet).toEqual(sword(5));
});

test("on the client a changed part is a new object, the others stay, and all are read-only", async () => {
  const { client, hero, seen, advance } = await joined();
  const before = { ...seen };
  const changed = [];
  client.on("change", (_type, _entity, fields) => changed.push(...fields));
  hero.bag[1].stats.damage++;
  hero.bag.unshift(sword(7));
  await advance(200);

  expect(changed).toEqual(["bag"]);
  expect(seen.skills).toBe(before.skills);
  expect(seen.bag.map((each) => before.bag.indexOf(each))).toEqual([-1, 0, -1, 2, 3]);
  expect(before.bag).toEqual(start().bag);
  expect(() => seen.bag.pop()).toThrow(TypeError);
  expect(() => seen.bag[0].stats.damage++).toThrow(TypeError);
  expect(() => seen.skills.clear()).toThrow(TypeError);
});

test.for([
  ["hero.bag[3].stats.damage must", ({ bag }) => (bag[3].stats.damage = "much")],
  ["hero.bag[5].stats.damage must", ({ bag }) => bag.push(sword(1), sword(NaN))],
  ["hero.bag[1].kind must", (hero) => (hero.bag = [sword(1), { ...sword(1), kind: "axe" }])],
  ["hero.bag[2].stats must", ({ bag }) => bag.splice(1, 3, sword(1), { kind: "bow" })],
  ["hero.bag must be an array of at most 6", ({ bag }) => bag.push(...[1, 2, 3].map(sword))],
  ["hero.bag", ({ bag }) => (bag[5] = sword(1))],
  ["hero.bag cannot have a hole", ({ bag }) => delete bag[0]],
  ['hero.skills["ice"] must', ({ skills }) => skills.set("ice", null)],
  ["'s key must", ({ skills }) => skills.set("x".repeat(21), 1)],
  ["hero.skills must be a Map", (hero) => (hero.skills = { fire: 2 })],
  ["hero.pet.stats.damage must", (hero) => (hero.pet = sword())],
  ["hero.look.hats[0] must", (hero) => (hero.look = { hats: [new Date()] })],
  ["hero.look must be at most 100", (hero) => (hero.look = "x".repeat(100))],
])("a wrong value says %j and changes nothing", async ([message, edit]) => {
  const { hero, seen, advance } = await joined();
  expect(() => edit(hero)).toThrow(coded("BAD_VALUE", message));
  await advance(200);
  for (const end of [hero, seen]) {
    expect([end.bag, [...end.skills]]).toEqual([start().bag, [["fire", 1]]]);
    expect([end.pet, end.look]).toEqual([null, null]);
  }
});

describe("what cannot be tracked", () => {
  test("a removed or replaced part can be read, and throws if it is edited", async () => {
    const { hero } = await joined();
    const [dropped, replaced] = [hero.bag.pop(), hero.bag[0]];
    hero.bag[0] = sword(9);
    expect(dropped).toEqual(sword(1));
    expect(() => dropped.stats.damage++).toThrow(coded("DETACHED", "hero.bag"));
    expect(() => (replaced.kind = "bow")).toThrow(coded("DETACHED"));
  });

  test("a misspelt member and an edit of JSON throw, and bytes are copies", async () => {
    const { hero } = await joined();
    hero.look = { hats: ["red"] };
    hero.scrolls.push(Uint8Array.of(1));
    expect(() => (hero.bag[0].stats.dmg = 1)).toThrow(TypeError);
    expect(() => (hero.skills.fire = 1)).toThrow(TypeError);
    expect(() => hero.look.hats.push("blue")).toThrow(TypeError);
    for (const scroll of hero.scrolls) scroll[0] = 2;
    expect(hero.scrolls[0]).toEqual(Uint8Array.of(1));
  });
});

test("a key that no tick ended with is not sent", async () => {
  const { client, hero, advance } = await joined();
  const costOf = async (key) => {
    const before = client.stats.bytesReceived;
    hero.skills.set(key, 1).delete(key);
    await advance(200);
    return client.stats.bytesReceived - before;
  };
  await advance(200);
  expect(await costOf("a secret of 20 bytes")).toBe(await costOf("a"));
});

test("__proto__ is an ordinary key in JSON", async () => {
  const { hero, seen, until } = await joined();
  hero.look = JSON.parse('{"__proto__":{"admin":true}}');
  await until(() => seen.look);
  for (const { look } of [hero, seen]) {
    expect([look.admin, Object.keys(look)]).toEqual([undefined, ["__proto__"]]);
  }
});

test("a timestamp is exact in a float64, and gets one warning in a uint(32) or a float32", async () => {
  const { room, client, hero, warnings, until } = await joined();
  hero.bag[0].stats.damage = 300;
  expect(warnings).toEqual([]);
  for (const at of upTo(3)) {
    for (const name of ["endsAt", "seconds", "startsAt"]) room.state[name] = 1_798_000_000_123 + at;
  }
  await until(() => client.state.endsAt === 1_798_000_000_125);
  expect(warnings).toEqual([
    expect.stringMatching(/state\.seconds.*float64/),
    expect.stringMatching(/state\.startsAt.*float64/),
  ]);
});

test("one cell and one line cost the same few bytes, however large the board is", async () => {
  const costs = [];
  for (const cells of [100, 100_000]) {
    const { room, client, until, advance } = await joined();
    Object.assign(room.state, { board: Array(cells).fill(0), chat: Array(100).fill("Hello.") });
    await until(() => client.state.board.length === cells);
    await advance(200);
    const before = client.stats.bytesReceived;
    room.state.board[50] = 7;
    room.state.chat.shift();
    room.state.chat.push("Good game, well played.");
    await until(() => client.state.board[50] === 7);
    costs.push(client.stats.bytesReceived - before);
  }
  expect(costs[0]).toBeLessThan(70);
  expect(costs[1] - costs[0]).toBeLessThan(3);
});

test("a board of many packets that changes on every tick keeps arriving, never torn", async () => {
  const { room, client, advance } = await joined({ lane: { delayMs: 30, loss: 0.3 } });
  const shown = [];
  client.on("state", () => shown.push(new Set([...client.state.board, client.state.seconds % 16])));
  room.state.board = Array(20_000).fill(0);
  room.on("tick", () => room.state.board.fill(++room.state.seconds % 16));
  await advance(4000);
  expect(shown.length).toBeGreaterThan(3);
  expect(shown.filter(({ size }) => size !== 1)).toEqual([]);
});

describe("a definition that cannot work says what to write instead", () => {
  const deep = upTo(17).reduce((inner) => field.struct({ inner }), name);
  test.for([
    ["Use field.array", field.list(item, { maxLength: 2 })],
    ["field.struct", { damage: field.uint(8) }],
    ["needs maxLength", field.array(item)],
    ["needs a key of", field.map(field.float32(), item, { maxSize: 2 })],
    ["Move it there", field.struct({ secret: field.private(name) })],
    ["Use json", deep],
    ["then an item", field.map(name, { maxSize: 2 })],
    ["Leave it out", field.struct({ name, tag: field.struct({}) })],
    ["Count them", field.array(field.struct({}), { maxLength: 2 })],
  ])("%s", ([advice, part]) => {
    expect(() => defineGame({ state: { part } })).toThrow(coded("BAD_DEFINITION", advice));
  });

  test("an entity that can outgrow maxEntityBytes", () => {
    const limits = { maxEntityBytes: 10_000 };
    expect(() => createServer({ game, limits })).toThrow(coded("BAD_DEFINITION", "maxEntityBytes"));
  });
});
