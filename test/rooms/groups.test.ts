import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { coded } from "../network/support.ts";
import { virtualGame } from "../support/virtual-game.ts";

const point = field.struct({ x: field.float32(), y: field.float32() });
const game = defineGame({
  entities: {
    hero: {
      position: point,
      isHidden: field.bool(),
      ammo: field.groupOnly(field.uint(8)),
      plan: field.groupOnly(field.array(point, { maxLength: 9 })),
    },
  },
  events: { order: {} },
});

async function teams() {
  const world = await virtualGame({ game, roomCapacity: 3 });
  const join = () => world.join({ room: "r" });
  const [owner, mate, foe] = [await join(), await join(), await join()];
  const { room } = owner;
  const hero = room.spawn("hero", { owner: owner.player.id, ammo: 5, plan: [{ x: 1, y: 2 }] });
  room.setGroup(hero, "red");
  mate.player.groups.add("red");
  foe.player.groups.add("blue");
  const seen = async (name) => {
    await world.advance(200);
    return [owner, mate, foe].map(({ client }) => client.entities.hero.get(hero.id)?.[name]);
  };
  return { ...world, room, hero, owner, mate, foe, seen };
}

test("a groupOnly field reaches the owner and the group, and follows both as they change", async () => {
  const { room, hero, mate, foe, seen } = await teams();
  expect(await seen("ammo")).toEqual([5, 5, undefined]);
  room.setGroup(hero, "blue");
  expect(await seen("ammo")).toEqual([5, undefined, 5]);
  mate.player.groups.add("blue");
  foe.player.groups.clear();
  hero.plan[0].x++;
  expect(await seen("plan")).toEqual([[{ x: 2, y: 2 }], [{ x: 2, y: 2 }], undefined]);
  room.setGroup(hero, undefined);
  expect(await seen("ammo")).toEqual([5, undefined, undefined]);
});

test("a player who leaves the group hears of a change, and keeps the same entity", async () => {
  const { hero, mate, seen } = await teams();
  await seen();
  const held = mate.client.entities.hero.get(hero.id);
  const notices = [];
  for (const name of ["spawn", "despawn", "change"]) {
    mate.client.on(name, (_type, _entity, fields) => notices.push([name, fields]));
  }
  mate.player.groups.delete("red");
  await seen();
  expect(notices).toEqual([["change", ["ammo", "plan"]]]);
  expect([held.ammo, mate.client.interpolated(held).ammo]).toEqual([undefined, undefined]);
});

test("a broadcast to a group reaches only that", async () => {
  const { room, owner, mate, foe, advance } = await teams();
  const heard = [];
  for (const { client } of [owner, mate, foe]) client.onEvent("order", () => heard.push(client.id));
  owner.player.groups.add("red");
  room.broadcast("order", {}, { group: "red", except: owner.player });
  room.broadcast("order", {}, { group: "green" });
  await advance(200);
  expect(heard).toEqual([mate.client.id]);
});

test("a group's name is text", async () => {
  const { room, hero } = await teams();
  expect(() => room.setGroup(hero, 1)).toThrow(coded("BAD_CALL"));
});

test("a radius and a filter combine", async () => {
  const { room, hero, mate, seen } = await teams();
  room.setInterest({
    radius: 100,
    focus: () => ({ x: 0, y: 0 }),
    filter: (player, _type, { isHidden }) => !isHidden || player === mate.player,
  });
  expect(await seen("isHidden")).toEqual([false, false, false]);
  hero.isHidden = true;
  expect((await seen("isHidden")).slice(1)).toEqual([true, undefined]);
  hero.position.x = 500;
  expect((await seen("isHidden")).slice(1)).toEqual([undefined, undefined]);
});
