import { DEFINITION } from "@rask/connection/internal-client";
import { defineGame, field } from "@rask/server";
import { describe, expect, test } from "vitest";
import { coded, rewriting, upTo } from "../network/support.ts";
import { virtualGame } from "../support/virtual-game.ts";

const count = field.uint(8);
const bagOf = (item) => field.array(field.struct(item), { maxLength: 9 });
const small = defineGame({
  state: { round: count },
  entities: { hero: { x: count, bag: bagOf({ kind: field.enum(["sword", "bow"]) }) } },
  events: { wave: { mood: field.enum(["glad"]) } },
  requests: { play: { args: { card: count }, result: { left: count } } },
  input: { push: count },
  params: { name: field.string({ maxBytes: 9 }) },
});
// The new names sort first, so every number on the wire is another.
const grown = defineGame({
  state: { ...small.state, age: count },
  entities: {
    dragon: { x: count },
    hero: {
      armor: count,
      x: count,
      bag: bagOf({ age: count, kind: field.enum(["axe", "bow", "sword"]) }),
    },
  },
  events: { bow: {}, wave: { hands: count, mood: field.enum(["cross", "glad"]) } },
  requests: {
    fold: {},
    play: { args: { bet: count, card: count }, result: { gain: count, left: count } },
  },
  input: { dash: field.bool(), push: count },
  params: { ...small.params, level: count },
});

async function meeting(serversGame, game) {
  const world = await virtualGame({ game: serversGame, admitOutdated: true });
  return { ...world, ...(await world.join({ game, params: { name: "Ann" } })) };
}

test("an old tab plays on a server whose definition has grown, also after a resume", async () => {
  const { client, room, player, advance, cut } = await meeting(grown, small);
  const [waves, spawns] = [[], []];
  client.onEvent("wave", (event) => waves.push(event));
  client.on("spawn", (type) => spawns.push(type));
  room.onEvent("wave", (event) => waves.push(event));
  room.onRequest("play", ({ bet, card }) => ({ gain: 1, left: bet + card }));
  const hero = room.spawn("hero", { x: 3, armor: 1, bag: [{ kind: "bow", age: 1 }] });
  room.spawn("dragon");
  Object.assign(room.state, { age: 1, round: 2 });
  room.broadcast("bow", {});
  room.broadcast("wave", { hands: 2, mood: "glad" });
  await advance(200);
  cut(client);
  hero.bag.push({ kind: "axe", age: 2 });
  client.send("wave", { mood: "glad" });

  expect(await client.request("play", { card: 7 })).toEqual({ left: 7 });
  client.sendInput({ push: 4 });
  await advance(200);
  expect([client.outdated, spawns, { ...client.state }]).toEqual([true, ["hero"], { round: 2 }]);
  expect({ ...client.entities.hero.get(hero.id) }).toEqual({
    x: 3,
    bag: [{ kind: "bow" }, { kind: "sword" }],
  });
  expect(waves).toEqual([{ mood: "glad" }, { hands: 0, mood: "glad" }]);
  expect(player.params).toEqual({ name: "Ann", level: 0 });
  expect(player.nextInput()).toEqual({ dash: false, push: 4 });
});

test("a new tab on an old server has starting values, and cannot send what the server lacks", async () => {
  const { client, room, player, until } = await meeting(small, grown);
  const { id } = room.spawn("hero", { owner: player.id, x: 3, bag: [{ kind: "bow" }] });
  const hero = await until(() => client.entities.hero.get(id));
  expect(hero).toMatchObject({ armor: 0, x: 3, bag: [{ age: 0, kind: "bow" }] });
  expect(client.entities.dragon.size).toBe(0);

  expect(() => client.send("bow", {})).toThrow(coded("OUTDATED", "bow"));
  expect(() => client.send("wave", { hands: 1, mood: "cross" })).toThrow(
    coded("OUTDATED", "cross"),
  );
  await expect(client.request("fold", {})).rejects.toEqual(coded("OUTDATED", "fold"));

  const prediction = client.predict(hero, (state) => state.x++);
  client.sendInput({ dash: true, push: 1 });
  expect(prediction.state.x).toBe(3);
});

test("prediction goes on if only other things differ", async () => {
  const { client, room, player, until } = await meeting({ ...small, events: grown.events }, small);
  const { id } = room.spawn("hero", { owner: player.id });
  const prediction = client.predict(
    await until(() => client.entities.hero.get(id)),
    (it) => it.x++,
  );
  client.sendInput({ push: 1 });
  expect([client.outdated, prediction.state.x]).toEqual([true, 1]);
});

test("sets that are left undefined do not lock an old tab out", async () => {
  const loose = {
    ...small,
    input: undefined,
    events: { bow: undefined },
    requests: { fold: { args: undefined } },
  };
  expect((await meeting(loose, small)).client.outdated).toBe(true);
});

test("the same definition is not outdated", async () => {
  expect((await meeting(small, small)).client.outdated).toBe(false);
});

describe("GAME_MISMATCH", () => {
  test("names a field whose kind has changed", async () => {
    const changed = { ...small, entities: { hero: { bag: bagOf({ kind: count }) } } };
    await expect(meeting(changed, small)).rejects.toEqual(coded("GAME_MISMATCH", "hero.bag.kind"));
  });

  test("is what any difference gives without admitOutdated", async () => {
    const { join } = await virtualGame({ game: grown });
    await expect(join({ game: small })).rejects.toEqual(coded("GAME_MISMATCH"));
  });

  const json = (spec) => `{"state":{"part":${spec}}}`;
  const arrays = (depth, maxLength) =>
    upTo(depth).reduce(
      (item) => `{"kind":"array","maxLength":${maxLength},"item":${item}}`,
      '{"kind":"bool"}',
    );
  test.for([
    ["no JSON", "{"],
    ["too deep", json(arrays(1000, 2))],
    ["too long", json(arrays(1, 2 ** 40))],
    ["of an unknown kind", json('{"kind":"toString"}')],
    ["with a field named __proto__", '{"state":{"__proto__":{"kind":"bool"}}}'],
  ])("is what a server's definition gives that is %s", async ([, definition]) => {
    const { join } = await virtualGame({ game: grown, admitOutdated: true });
    const codec = rewriting(DEFINITION, () => definition);
    await expect(join({ game: small, codec })).rejects.toEqual(coded("GAME_MISMATCH", "be read"));
  });
});
