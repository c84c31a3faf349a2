import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const place = { x: field.float32(), y: field.float32() };
const game = defineGame({
  state: { count: field.uint(16) },
  entities: {
    hero: { ...place, plan: field.private(field.string({ maxBytes: 40 })) },
    coin: { ...place, label: field.string({ maxBytes: 40 }) },
    rule: { on: field.bool() },
  },
  events: { chat: { text: field.string({ maxBytes: 40 }) } },
});
const coded = (code) => expect.objectContaining({ code });

/** Whether the text is in any message, at any bit offset. */
function reached(received, text) {
  const bits = (bytes) =>
    [...bytes]
      .map((byte) => byte.toString(2).padStart(8, "0"))
      .reverse()
      .join("");
  return received.some((bytes) => bits(bytes).includes(bits(Buffer.from(text))));
}

test("ticks do not drift, and state goes at the send rate", async () => {
  const { join, clock } = await virtualGame({ game, tickRate: 60, sendRate: 20 });
  const { client, room } = await join();
  clock.advance(500);
  const steps = new Set();
  let notices = 0;
  room.on("tick", (seconds) => steps.add(seconds) && room.state.count++);
  client.on("state", () => notices++);
  clock.advance(100_000);
  expect(Math.abs(room.state.count - 6000)).toBeLessThanOrEqual(1);
  expect(Math.abs(notices - 2000)).toBeLessThanOrEqual(1);
  expect([...steps]).toEqual([1 / 60]);
  expect(Math.abs(client.tick - room.tick)).toBeLessThanOrEqual(1);
});

test("timers run on the room's time and end with it", async () => {
  const { join, clock, until } = await virtualGame({ game });
  const { client, room } = await join();
  const log = [];
  room.after(250, () => log.push("once"));
  room.every(1000, () => log.push("again"));
  room.after(500, () => log.push("cancelled"))();
  room.on("leave", (_, cause) => log.push(cause));
  room.on("close", () => log.push("close"));
  clock.advance(2100);
  await until(client.close());
  clock.advance(10_000);
  expect(log).toEqual(["once", "again", "again", "CLOSED", "close"]);
  expect(clock.pendingTimers).toBe(0);
});

test("an exception in game code is reported and the room goes on", async () => {
  const { join, advance, errors } = await virtualGame({ game, expectsErrors: true });
  const { client, room } = await join();
  room.on("tick", () => room.tick === 20 && room.spawn("coin", { x: NaN }));
  room.on("tick", () => room.state.count++);
  room.onEvent("chat", () => Promise.reject(new Error("late")));
  client.send("chat", { text: "hi" });
  await advance(2000);
  expect(errors.map(({ message }) => message)).toEqual(["late", "coin.x must be a number."]);
  expect(client.state.count).toBeGreaterThan(55);
});

test("an event sent on joining waits for the listeners of connect's caller", async () => {
  const onRoom = (room) => room.on("join", (player) => player.send("chat", { text: "welcome" }));
  const { join, clock } = await virtualGame({ game, onRoom });
  const heard = [];
  await join({
    socket: {},
    listen: (client) => client.onEvent("chat", ({ text }) => heard.push(text)),
  });
  clock.advance(100);
  expect(heard).toEqual(["welcome"]);
});

test("a kicked player hears why, and its entities go with it", async () => {
  const { join, clock } = await virtualGame({ game });
  const [ann, bob] = [await join(), await join()];
  ann.room.spawn("hero", { owner: bob.client.id });
  clock.advance(200);
  expect(ann.client.entities.hero.size).toBe(1);
  const log = [];
  bob.client.onEvent("chat", ({ text }) => log.push(text));
  bob.client.on("close", ({ code, message }) => log.push([code, message]));
  ann.room.broadcast("chat", { text: "bye" }, { except: ann.player });
  bob.player.kick("Idle for too long.");
  clock.advance(200);
  expect(log).toEqual(["bye", ["KICKED", "Idle for too long."]]);
  expect(ann.client.entities.hero.size).toBe(0);
});

test("a check refuses or corrects a player's own state, and tells that player alone", async () => {
  const { join, clock, errors } = await virtualGame({ game, expectsErrors: true });
  const [ann, bob] = [await join(), await join()];
  ann.room.checkState((state) => {
    if (state.status === 2) throw new Error("oops");
    return state.status === 1 ? false : { ...state, x: Math.min(state.x, 10) };
  });
  const told = [];
  for (const { client } of [ann, bob])
    client.on("correction", ({ x }) => told.push([client.id, x]));
  const shown = [
    [5, 0],
    [6, 1],
    [50, 0],
    [50, 0],
    [7, 2],
    [8, 0],
  ].map(([x, status]) => {
    ann.client.setState({ x, y: 0, status });
    clock.advance(300);
    return bob.client.players.get(ann.client.id).x;
  });
  expect(shown).toEqual([5, 5, 10, 10, 10, 8]);
  expect(told).toEqual([5, 10, 10, 10].map((x) => [ann.client.id, x]));
  expect(errors).toHaveLength(1);
});

test("a private field reaches only its owner's socket, and follows a change of owner", async () => {
  const { join, clock } = await virtualGame({ game });
  const [ann, bob] = [await join(), await join()];
  const hero = ann.room.spawn("hero", { plan: "attack at dawn", owner: ann.client.id });
  clock.advance(300);
  const plans = () => [ann, bob].map(({ client }) => client.entities.hero.get(hero.id).plan);
  expect(plans()).toEqual(["attack at dawn", undefined]);
  expect([ann, bob].map(({ received }) => reached(received, "attack at dawn"))).toEqual([
    true,
    false,
  ]);

  const messages = bob.received.length;
  hero.plan = "retreat";
  clock.advance(300);
  expect(bob.received.length).toBe(messages);
  hero.owner = bob.client.id;
  clock.advance(300);
  expect(plans()).toEqual([undefined, "retreat"]);
});

test("interest by distance follows the player and the entities, and keeps the rest off the socket", async () => {
  const { join, clock } = await virtualGame({ game });
  const { client, received, room } = await join();
  room.setInterest({ radius: 100 });
  const hero = room.spawn("hero", { owner: client.id });
  const coins = Array.from({ length: 200 }, (_, at) =>
    room.spawn("coin", { x: ((at * 37) % 600) - 300, y: ((at * 91) % 600) - 300, label: "near" }),
  );
  room.spawn("coin", { x: 9000, label: "the treasure" });
  room.spawn("rule");
  for (let step = 0; step < 40; step++) {
    if (step % 2) Object.assign(hero, { x: step * 15 - 300, y: 200 - step * 9 });
    else coins.forEach((coin, at) => at % 3 || (coin.x += 20));
    clock.advance(150);
    const near = coins.filter(({ x, y }) => Math.hypot(x - hero.x, y - hero.y) <= 100);
    expect(new Set(client.entities.coin.keys())).toEqual(new Set(near.map(({ id }) => id)));
  }
  expect(client.entities.rule.size).toBe(1);
  expect([reached(received, "near"), reached(received, "the treasure")]).toEqual([true, false]);
  room.setInterest(undefined);
  clock.advance(300);
  expect(client.entities.coin.size).toBe(201);
});

test.for([undefined, { radius: 100 }])(
  "an interest function can hand over to another interest (%o)",
  async (next) => {
    const { join, clock } = await virtualGame({ game });
    const { client, room } = await join();
    let isRevealed = false;
    room.setInterest(() => (isRevealed && room.setInterest(next), false));
    room.spawn("hero", { owner: client.id });
    room.spawn("coin", { x: 5 });
    clock.advance(300);
    expect(client.entities.coin.size).toBe(0);
    isRevealed = true;
    clock.advance(300);
    expect(client.entities.coin.size).toBe(1);
  },
);

test("interest hides a player's own state too, but not that it is in the room", async () => {
  const { join, clock } = await virtualGame({ onRoom: (room) => room.setInterest({ radius: 10 }) });
  const [ann, bob] = [await join(), await join()];
  ann.client.setState({ x: 0, y: 0, status: 0 });
  const seen = [50, 5, 11].map((x) => {
    bob.client.setState({ x, y: 0, status: 0 });
    clock.advance(300);
    return ann.client.players.get(bob.client.id)?.x;
  });
  expect(seen).toEqual([undefined, 5, undefined]);
  expect(ann.client.seats.size).toBe(2);
});

test("a client cannot change what the server holds", async () => {
  const { join, clock } = await virtualGame({ game });
  const [ann, bob] = [await join(), await join()];
  const hero = ann.room.spawn("hero", { x: 1, owner: ann.client.id });
  clock.advance(300);
  bob.client.entities.hero.get(hero.id).x = 99;
  bob.client.setState({ x: 99, y: 0, status: 0, id: ann.client.id });
  clock.advance(300);
  expect([hero.x, ann.player.state, bob.player.state.x]).toEqual([1, undefined, 99]);
});

test("different definitions are refused, but the order of listing does not matter", async () => {
  const { join } = await virtualGame({ game });
  const other = defineGame({ ...game, state: { count: field.uint(15) } });
  await expect(join({ game: other })).rejects.toEqual(coded("GAME_MISMATCH"));
  await expect(join({ game: undefined })).rejects.toThrow(/different game definitions/);
  const entities = Object.fromEntries(Object.entries(game.entities).reverse());
  const { client } = await join({ game: JSON.parse(JSON.stringify({ ...game, entities })) });
  expect(client.status).toBe("connected");
});

test("wrong names, foreign entities and one entity too many are refused", async () => {
  const { join } = await virtualGame({ game, roomCapacity: 1, limits: { maxEntities: 1 } });
  const [{ room, client }, other] = [await join(), await join()];
  expect(() => room.spawn("dragon")).toThrow(coded("UNKNOWN_NAME"));
  expect(() => room.spawn("coin", { z: 1 })).toThrow(coded("UNKNOWN_NAME"));
  expect(() => room.onEvent("shout", () => {})).toThrow(coded("UNKNOWN_NAME"));
  expect(() => client.send("chat", {})).toThrow("chat.text must be a string.");
  expect(() => room.despawn(other.room.spawn("coin"))).toThrow(coded("UNKNOWN_ENTITY"));
  room.spawn("coin");
  expect(() => room.spawn("coin")).toThrow(coded("TOO_MANY_ENTITIES"));
});

test("a state that was on its way does not undo the server's own", async () => {
  const { join, clock } = await virtualGame({ game });
  const { client, player } = await join({ socket: { delayMs: 50 } });
  client.setState({ x: 2, y: 0, status: 0 });
  clock.advance(20);
  player.setState({ x: 500, y: 0, status: 0 });
  clock.advance(500);
  expect(player.state.x).toBe(500);
  client.setState({ x: 2, y: 0, status: 0 });
  clock.advance(500);
  expect(player.state.x).toBe(2);
});

test("a check that answers with a promise refuses, and its rejection is reported", async () => {
  const { join, advance, errors } = await virtualGame({ game, expectsErrors: true });
  const { client, room, player } = await join();
  room.checkState(() => Promise.reject(new Error("late")));
  client.setState({ x: 2, y: 0, status: 0 });
  await advance(300);
  expect(player.state).toBeUndefined();
  expect(errors).toEqual([coded("BAD_CALL"), new Error("late")]);
});

test("when a room closes, every player ends with the same world and no error", async () => {
  const { join, clock } = await virtualGame({ game, roomCapacity: 3 });
  const players = [await join(), await join(), await join()];
  const { room } = players[0];
  const told = [];
  for (const { client } of players) {
    room.spawn("hero", { owner: client.id });
    for (const name of ["error", "close"]) client.on(name, ({ code }) => told.push([name, code]));
  }
  room.close();
  clock.advance(300);
  expect(players.map(({ client }) => client.entities.hero.size)).toEqual([3, 3, 3]);
  expect(told).toEqual(Array(3).fill(["close", "ROOM_CLOSED"]));
});

test("listening for an event as if it were a notice is an error", async () => {
  const { client, room } = await (await virtualGame({ game })).join();
  for (const end of [client, room]) expect(() => end.on("chat", () => {})).toThrow(/onEvent/);
});
