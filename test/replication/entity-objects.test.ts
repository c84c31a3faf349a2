// Entities as objects of the language: their names, copies and printing.
import { inspect } from "node:util";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const byte = field.uint(8);

async function coinRoom() {
  const game = defineGame({ state: { round: byte }, entities: { coin: { value: byte } } });
  const world = await virtualGame({ game });
  return { ...world, ...(await world.join()) };
}

test.for(["constructor", "toString", "valueOf", "hasOwnProperty", "toJSON", "then", "length"])(
  "%s can name a field, a type and an event",
  async (name) => {
    const fields = { [name]: byte };
    const named = { [name]: fields };
    const game = defineGame({ state: fields, entities: named, events: named, params: fields });
    const { join, until } = await virtualGame({ game });
    const { client, room, player } = await join();
    const heard = [];
    client.onEvent(name, (event) => heard.push(event[name]));
    const entity = room.spawn(name);
    expect([room.state[name], entity[name], player.params[name]]).toEqual([0, 0, 0]);

    room.state[name] = entity[name] = 3;
    room.broadcast(name, { [name]: 4 });
    await until(() => heard.length > 0);
    const received = client.entities[name].get(entity.id);
    expect([client.state[name], received[name], ...heard]).toEqual([3, 3, 4]);
    expect(() => room.broadcast(name, {})).toThrow(`${name}.${name} must be a number`);
  },
);

test("a spread entity takes the game's own properties along, and a misspelt field is refused", async () => {
  const { room } = await coinRoom();
  const coin = Object.assign(room.spawn("coin", { value: 2 }), { note: 1 });
  expect({ ...room.spawn("coin", { ...coin }) }).toEqual({ value: 2, note: 1 });

  const gone = Object.assign(room.spawn("coin"), { droppedBy: "Ann" });
  room.despawn(gone);
  expect(room.spawn("coin", { ...gone }).droppedBy).toBe("Ann");
  expect(() => room.spawn("coin", { ...coin, valeu: 3 })).toThrow('coin has no field "valeu"');
});

test("entities print their values, id and owner at both ends", async () => {
  const { room, client, until } = await coinRoom();
  const coin = room.spawn("coin", { value: 7, owner: client.id });
  await until(() => client.entities.coin.size > 0);
  const shown = { id: coin.id, owner: client.id, value: 7 };
  for (const end of [room, client]) {
    expect(inspect(end.entities.coin.get(coin.id))).toBe(inspect(shown));
    expect(inspect(end.state)).toBe("{ round: 0 }");
    expect(JSON.parse(JSON.stringify(end.entities))).toEqual({ coin: [shown] });
  }
  expect(room.spawn("coin", shown).id).not.toBe(coin.id);
});
