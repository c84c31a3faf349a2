import { defineGame, field } from "@rask/server";
import { beforeEach, expect, test, vi } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const numbered = { n: field.uint(16) };
const game = defineGame({
  events: {
    hello: numbered,
    hand: numbered,
    puff: numbered,
    map: { tiles: field.bytes({ maxBytes: 60_000 }) },
  },
  unreliable: ["puff"],
});

let warnings;
beforeEach(() => {
  warnings = [];
  vi.spyOn(console, "warn").mockImplementation((text) => warnings.push(text));
});

async function greeted(greet = (player) => player.send("hello", { n: 1 })) {
  const world = await virtualGame({ game, onRoom: (room) => room.on("join", greet) });
  const heard = [];
  const hear = (client, name) => client.onEvent(name, ({ n }) => heard.push(`${name} ${n}`));
  return { ...world, heard, hear };
}

test("a page that listens only after a long load gets the event that was sent on join", async () => {
  const { resources, join, clock, advance, heard, hear } = await greeted();
  resources.set("notes.txt", new TextEncoder().encode("notes"));
  // Each answer of this cache takes 2.5 s, so the load outlasts the 5 s that follow it.
  const slowly = () => new Promise((resolve) => clock.schedule(2500, resolve));
  const { client } = await join({ cache: { get: slowly, set: slowly }, socket: { delayMs: 500 } });
  const joinedAt = clock.now();
  await client.loaded();
  await advance(4900);
  expect(clock.now() - joinedAt).toBeGreaterThan(8000);

  hear(client, "hello");
  expect(heard).toEqual([]);
  await advance(10_000);
  expect(heard).toEqual(["hello 1"]);
  expect(warnings).toEqual([]);
});

test("kept events come once and in order, before newer ones, and delay no other", async () => {
  const { join, clock, advance, heard, hear } = await greeted((player) => {
    ["hello", "hand", "hello", "puff"].forEach((name, n) => player.send(name, { n }));
    player.send("map", { tiles: new Uint8Array(1) });
  });
  const map = vi.fn();
  const { client, player } = await join({ listen: (client) => client.onEvent("map", map) });
  await advance(500);
  expect(map).toHaveBeenCalledOnce();

  for (const name of ["puff", "hand", "hello"]) hear(client, name);
  player.send("hello", { n: 4 });
  // No microtask runs before the newer event is there.
  clock.advance(500);
  const late = vi.fn();
  client.onEvent("hello", late);
  await advance(10_000);

  expect(heard).toEqual(["hello 0", "hand 1", "hello 2", "hello 4"]);
  expect(late).not.toHaveBeenCalled();
  expect(warnings).toEqual([]);
});

test("a listener that a kept event's listener adds gets its own in order", async () => {
  const { join, advance, heard, hear } = await greeted((player) =>
    ["hand", "hello", "hand"].forEach((name, n) => player.send(name, { n })),
  );
  const { client } = await join();
  await advance(500);
  client.onEvent("hello", () => hear(client, "hand"));
  await advance(1);
  expect(heard).toEqual(["hand 0", "hand 2"]);
});

test("a component that mounts twice gets the event once, and none from while it was gone", async () => {
  const { join, advance, heard, hear } = await greeted();
  const { client, player } = await join();
  await advance(500);
  hear(client, "hello")();
  const unmount = hear(client, "hello");
  await advance(1);
  unmount();
  player.send("hello", { n: 2 });
  await advance(500);
  hear(client, "hello");
  await advance(10_000);

  expect(heard).toEqual(["hello 1"]);
  expect(warnings).toEqual([]);
});

test("5 s after the first load they are dropped, with one warning for each name", async () => {
  const { join, advance, heard, hear } = await greeted();
  const { client, player } = await join();
  await client.loaded();
  await advance(4900);
  expect(warnings).toEqual([]);
  await advance(200);
  expect(warnings).toEqual([expect.stringContaining('"hello"')]);

  for (const name of ["hello", "hand", "hand", "puff"]) player.send(name, { n: 2 });
  await advance(500);
  for (const name of ["hello", "hand"]) hear(client, name);
  await advance(500);
  expect(heard).toEqual([]);
  expect(warnings.slice(1)).toEqual([expect.stringContaining('"hand"')]);
});

test.for([
  ["hand", { n: 0 }, 1100, 1024],
  ["map", { tiles: new Uint8Array(60_000) }, 20, 18],
])("only so much of %s is kept, and it crowds out no other", async ([name, event, sent, kept]) => {
  const { join, advance, heard, hear } = await greeted(() => {});
  const world = await join();
  for (let count = 0; count < sent; count++) {
    world.player.send(name, event);
    if (name === "map") await advance(200);
  }
  world.player.send("hello", { n: 1 });
  await advance(800);
  expect(warnings).toEqual([expect.stringContaining(`"${name}"`)]);

  hear(world.client, name);
  hear(world.client, "hello");
  await advance(1);
  expect(heard).toHaveLength(kept + 1);
  expect(heard.at(-1)).toBe("hello 1");
});

test("an end that the page did not ask for drops them with a warning", async () => {
  const { join, advance, heard, hear } = await greeted();
  const [left, kicked] = [await join(), await join()];
  await advance(500);
  await left.client.close();
  expect(warnings).toEqual([]);
  kicked.player.kick();
  await advance(500);
  expect(warnings).toEqual([expect.stringContaining('"hello"')]);

  for (const { client } of [left, kicked]) hear(client, "hello");
  await advance(10_000);
  expect(heard).toEqual([]);
  expect(warnings).toHaveLength(1);
});

test("where the server put a player on join is told to the first listener, unless it has moved", async () => {
  const start = { x: 5, y: 6, status: 0 };
  const { join, advance } = await greeted((player) => player.setState(start));
  const [waited, moved] = [(await join()).client, (await join()).client];
  await advance(500);
  moved.setState({ x: 7, y: 6, status: 0 });
  const heard = [];
  for (const client of [waited, moved, waited]) {
    client.on("correction", (state) => heard.push([client.id, state]));
    await advance(100);
  }
  expect(heard).toEqual([[waited.id, start]]);
});
