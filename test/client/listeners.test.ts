import { defineGame, field } from "@rask/server";
import { expect, test, vi } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  state: { round: field.uint(8) },
  entities: { hero: { x: field.uint(8) } },
  events: { hi: {} },
  input: {},
});
const NOTICES = (
  "join leave away back playerState correction state spawn change despawn tick resource progress " +
  "lane reconnecting reconnected close"
).split(" ");
const EVERY = [...NOTICES, "hi"];

const listen = (client, name, listener) =>
  name === "hi" ? client.onEvent(name, listener) : client.on(name, listener);

/** Plays a game in which a client is told of everything. Returns what its last listeners heard. */
async function hearEverything(prepare) {
  const { join, advance, cut, resources, errors } = await virtualGame({
    game,
    expectsErrors: true,
  });
  resources.set("notes.txt", new TextEncoder().encode("notes"));
  const heard = [];
  const { client, room, player } = await join({
    lane: { delayMs: 5 },
    listen(client) {
      prepare(client);
      for (const name of EVERY) listen(client, name, () => heard.push(name));
    },
  });
  let reason;
  client.on("close", (error) => (reason = error.code));
  const other = await join({ listen: (client) => client.onEvent("hi", () => {}) });
  const hero = room.spawn("hero");
  for (const step of [
    () => other.client.setState({ x: 1, y: 1, status: 0 }),
    () => room.players.has(player.id) && player.setState({ x: 2, y: 2, status: 0 }),
    () => (room.state.round = hero.x = 1),
    () => room.broadcast("hi", {}),
    () => room.despawn(hero),
    () => cut(other.client),
    () => cut(client),
    () => other.client.close(),
    () => client.close(),
  ]) {
    step();
    await advance(500);
  }
  return { heard, errors, reason };
}

test.for([
  ["an error", new Error("Expected.")],
  ["what cannot be made text", Object.create(null)],
])("listeners that throw or reject with %s harm nothing else", async ([, thrown]) => {
  const { heard, errors, reason } = await hearEverything((client) => {
    for (const name of EVERY) {
      listen(client, name, () => Promise.reject(thrown));
      listen(client, name, () => {
        throw thrown;
      });
    }
  });
  expect(new Set(heard)).toEqual(new Set(EVERY));
  expect(errors).toHaveLength(2 * heard.length);
  expect(errors.every((error) => error === thrown)).toBe(true);
  expect(reason).toBe("CLOSED");
});

test.for(EVERY)(
  "a listener of %s may close the client, and no notice starts after close",
  async (name) => {
    const { heard, errors, reason } = await hearEverything((client) =>
      listen(client, name, () => void client.close()),
    );
    // The notice that was under way still reaches its other listeners.
    expect(heard.slice(heard.indexOf("close") + 1)).toEqual(name === "close" ? [] : [name]);
    expect([errors, reason]).toEqual([[], "CLOSED"]);
  },
);

test("every listener may send and load", async () => {
  const { heard, errors, reason } = await hearEverything((client) => {
    for (const name of EVERY.filter((name) => name !== "close")) {
      listen(client, name, () => {
        client.sendInput({});
        client.interpolated(client.state);
        client.load("notes.txt").catch(() => {});
        if (client.status === "connected" && name !== "lane") client.send("hi", {});
      });
    }
  });
  expect(new Set(heard)).toEqual(new Set(EVERY));
  expect([errors, reason]).toEqual([[], "CLOSED"]);
});

test("one function that is added twice and removed once stays, on both ends", async () => {
  const { join, advance } = await virtualGame({ game });
  const { client, room } = await join();
  const listeners = [
    [client.on, "state"],
    [client.onEvent, "hi"],
    [room.on, "join"],
    [room.onEvent, "hi"],
  ].map(([add, name]) => {
    const listener = vi.fn();
    add(name, listener);
    add(name, listener)();
    return listener;
  });
  room.state.round = 1;
  room.broadcast("hi", {});
  client.send("hi", {});
  await join();
  await advance(500);
  expect(listeners.map(({ mock }) => mock.calls.length)).toEqual([1, 1, 1, 1]);
});

test("ticks keep their pace for a listener that is added anew for each", async () => {
  const { join, advance } = await virtualGame({ game, tickRate: 30 });
  const { client } = await join();
  let ticks = 0;
  const once = () => {
    const remove = client.on("tick", () => {
      remove();
      if (++ticks < 1000) once();
    });
  };
  once();
  await advance(990);
  expect(ticks).toBe(30);
});

test("a step function that sends an input is refused, since that would run it again", async () => {
  const { join, advance, errors } = await virtualGame({ game, expectsErrors: true });
  const { client, room } = await join();
  const { id } = room.spawn("hero", { owner: client.id });
  await advance(500);
  const { state } = client.predict(client.entities.hero.get(id), (hero) => {
    hero.x++;
    client.sendInput({});
  });
  client.sendInput({});
  client.sendInput({});
  expect(state.x).toBe(0);
  expect(errors.map(({ code }) => code)).toEqual(["BAD_CALL"]);
});
