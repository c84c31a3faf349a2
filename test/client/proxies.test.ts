import { reactive, readonly, ref } from "@vue/reactivity";
import { unpackCharacter } from "@rask/client";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  state: { round: field.uint(8) },
  entities: {
    hero: {
      x: field.float32(),
      bag: field.list(field.uint(8), { maxLength: 4 }),
      face: field.bytes({ maxBytes: 4 }),
    },
  },
  events: {
    show: {
      hero: field.ref(),
      bag: field.list(field.uint(8), { maxLength: 4 }),
      face: field.bytes({ maxBytes: 4 }),
    },
  },
  input: { dx: field.int(4) },
  params: { name: field.string({ maxBytes: 8 }) },
});

/** Knows nothing of Vue's rules: it wraps functions, frozen objects and all that a call returns. */
function membrane(value) {
  if (Object(value) !== value || value instanceof Promise || ArrayBuffer.isView(value))
    return value;
  return new Proxy(value, {
    get(target, key) {
      const member = Reflect.get(target, key);
      const isMethod = typeof member === "function" && !Object.hasOwn(target, key);
      return membrane(isMethod ? member.bind(target) : member);
    },
    apply: (target, self, args) => membrane(Reflect.apply(target, self, args)),
  });
}

test.for([
  ["a Vue ref", (value) => ref(value).value],
  ["Vue's readonly around reactive", (value) => readonly(reactive(value))],
  ["another deep proxy", membrane],
])("a client in %s works, and takes back what it handed out", async ([, wrap]) => {
  const shown = [];
  const { join, advance, resources, cut } = await virtualGame({
    game,
    onRoom(room) {
      room.state.round = 3;
      room.onEvent("show", (event) => shown.push(event));
      room.on("join", ({ id }) =>
        room.spawn("hero", { owner: id, x: 1, bag: [1, 2], face: Uint8Array.of(9) }),
      );
    },
  });
  resources.set("map.json", new TextEncoder().encode('{"size":2}'));
  const other = await join();
  other.client.setState({ x: 4, y: 5, status: 0 });
  const joined = await join(wrap({ params: { name: "Ann" }, load: ["*.json"], match: {} }));
  const client = wrap(joined.client);
  await client.loaded();
  await advance(500);

  const hero = [...client.entities.hero.values()].find(({ owner }) => owner === client.id);
  const fields = { x: 1, bag: [1, 2], face: Uint8Array.of(9) };
  expect(joined.player.params).toEqual({ name: "Ann" });
  expect({ ...hero }).toEqual(fields);
  expect({ ...client.interpolated(hero) }).toEqual({ ...fields, id: hero.id, owner: client.id });
  expect(client.interpolated(client.state).round).toBe(3);
  expect(client.interpolated(client.players.get(other.client.id)).y).toBe(5);
  expect(client.seats.get(client.id).away).toBe(false);
  expect(client.stats.bytesReceived).toBeGreaterThan(0);

  const prediction = wrap(client.predict(hero, (state, { dx }) => (state.x += dx)));
  client.sendInput(wrap({ dx: 2 }));
  expect([prediction.state.x, prediction.state.id, prediction.corrections]).toEqual([
    3,
    hero.id,
    0,
  ]);
  prediction.stop();
  client.sendInput(wrap({ dx: 2 }));
  expect(prediction.state.x).toBe(3);

  const [{ id, name }] = client.manifest.values();
  expect(client.resources.get(id).data).toEqual(client.resource(name).data);
  expect(client.resourceJson(name).size).toBe(2);
  expect(client.resourceUrl(name)).toMatch(/^blob:/);
  await expect(unpackCharacter(client, name)).rejects.toThrow("not a character");

  client.send("show", wrap({ hero: hero.id, bag: hero.bag, face: hero.face }));
  client.setState(client.players.get(other.client.id), wrap({ teleport: true }));
  cut(ref(joined.client).value);
  await advance(1);
  expect(client.status).toBe("reconnecting");
  await advance(1000);
  expect(shown).toEqual([{ hero: hero.id, bag: [1, 2], face: Uint8Array.of(9) }]);
  expect(joined.player.state).toMatchObject({ x: 4, y: 5 });

  for (const stranger of [{ ...hero }, wrap(other.client.entities.hero.get(hero.id)), undefined]) {
    expect(() => client.interpolated(stranger)).toThrow("not an entity");
  }
  await client.close();
  expect(client.status).toBe("closed");
});
