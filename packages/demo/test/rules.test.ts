import { createRandom } from "@rask/netsim";
import { beforeEach, expect, test, vi } from "vitest";
import { virtualGame } from "../../../test/support/virtual-game.ts";
import { angleTo, step, WINNING_SCORE } from "../src/game.ts";
import { gameOptions } from "../src/server/game-options.ts";

const STILL = { x: 0, y: 0, throwing: false, aim: 0 };
const BAD_LINK = { socket: { delayMs: 75 }, lane: { delayMs: 75, jitterMs: 20, loss: 0.1 } };

beforeEach(() => void vi.spyOn(Math, "random").mockImplementation(createRandom(1)));

const named = (holder, name) => [...holder.entities.fox.values()].find((fox) => fox.name === name);

test("a lone player gets a bot that collects coins, and that makes way for a second player", async () => {
  const { join, until } = await virtualGame(gameOptions);
  const { client } = await join();
  await until(() => named(client, "Bot")?.score >= 3);
  const second = await join();
  await until(() => !named(client, "Bot"));
  void second.client.close();
  await until(() => named(client, "Bot"));
});

test("eight players share a room in eight colours, and the ninth gets another", async () => {
  const { join } = await virtualGame(gameOptions);
  const rooms = [];
  for (let count = 0; count < 9; count++) rooms.push((await join()).room);
  expect(new Set(Array.from(rooms[0].entities.fox.values(), (fox) => fox.color)).size).toBe(8);
  expect(rooms.map((room) => room === rooms[0])).toEqual([...Array(8).fill(true), false]);
});

test("the winning coin is announced, and starts a new round", async () => {
  const { join, until } = await virtualGame(gameOptions);
  const { client, room } = await join({ params: { name: "Ann" } });
  const winners = [];
  client.onEvent("won", ({ by }) => winners.push(by));
  const ann = Object.assign(named(room, "Ann"), { x: 0, y: 0, score: WINNING_SCORE - 1 });
  room.spawn("coin", { x: 0, y: 0 });
  await until(() => winners.length > 0);
  expect([winners, ann.score]).toEqual([[ann.id], 0]);
});

/** Bob runs across her line of sight, and Ann leads him as she draws him. */
async function throwAtRunner(limits) {
  const { join, until, advance } = await virtualGame({ ...gameOptions, limits });
  const { client, room } = await join({ ...BAD_LINK, params: { name: "Ann" } });
  const runner = (await join({ params: { name: "Bob" } })).client;
  const [ann, bob] = [named(room, "Ann"), named(room, "Bob")];
  Object.assign(ann, { x: 480, y: 300 });
  await until(() => client.lane === "datagram" && named(client, "Bob"));
  await advance(1000);

  let throwing = false;
  let hits = 0;
  const prediction = client.predict(named(client, "Ann"), step, { room: true });
  runner.on("tick", () => runner.sendInput({ ...STILL, x: 1 }));
  client.on("tick", () => {
    const { x, y } = client.drawn.fox.get(bob.id);
    const aim = angleTo(prediction.state, { x: x + 55, y });
    client.sendInput({ ...STILL, throwing, aim });
    throwing = false;
  });
  client.onEvent("struck", ({ fox }) => (hits += fox === bob.id));
  for (let count = 1; count <= 30; count++) {
    Object.assign(bob, { x: 200, y: 100, dazedTicks: 0, score: 0 });
    await advance(1300);
    throwing = true;
    await advance(1000);
  }
  return { hits, corrections: prediction.corrections };
}

test("on a bad link, throws at a runner as drawn hit, and would miss without rewind", async () => {
  expect(await throwAtRunner(gameOptions.limits)).toEqual({ hits: 30, corrections: 0 });
  expect((await throwAtRunner({ rewindMs: 0 })).hits).toBe(0);
});

test("a hit dazes, pushes and costs a coin, and the daze ends without inputs", async () => {
  const { join, until } = await virtualGame(gameOptions);
  const { client, room } = await join({ params: { name: "Ann" } });
  await join({ params: { name: "Bob" } });
  Object.assign(named(room, "Ann"), { x: 100, y: 0 });
  const bob = Object.assign(named(room, "Bob"), { x: 300, y: 0, score: 3 });
  await until(() => named(client, "Bob") && client.interpolated(named(client, "Bob")).x === 300);
  const coins = room.entities.coin.size;

  client.sendInput({ ...STILL, throwing: true });
  for (let count = 0; count < 8; count++) client.sendInput(STILL);
  await until(() => bob.dazedTicks > 0);
  expect([bob.x, bob.score, room.entities.coin.size]).toEqual([328, 2, coins + 1]);
  await until(() => bob.dazedTicks === 0, { timeoutMs: 1000 });
});

test("the snowball of a player who stops sending inputs does not hang in the air", async () => {
  const { join, until } = await virtualGame(gameOptions);
  const { client, room } = await join();
  const own = () => [...room.entities.snowball.values()].filter(({ owner }) => owner === client.id);
  client.sendInput({ ...STILL, throwing: true });
  await until(() => own().length === 1);
  await until(() => own().length === 0, { timeoutMs: 2000 });
});
