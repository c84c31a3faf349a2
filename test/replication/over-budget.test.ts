import { presets } from "@rask/netsim";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({ entities: { coin: { tick: field.uint(16), x: field.uint(24) } } });
const xOf = (id, tick) => (tick * (tick + id) * 37) % 2 ** 24;

test.for([
  ["a socket", { socket: presets.wifi }],
  ["a stalling socket", { socket: presets.awful }],
  ["a lane that comes and goes", { socket: presets.wifi, lane: presets.mobile }],
])("over %s with too small a budget, values are never wrong and end right", async ([, link]) => {
  const world = await virtualGame({ game, limits: { maxSendBytesPerSecond: 12_000 } });
  const { client, network, room } = await world.join(link);
  const spawn = () => room.spawn("coin");
  const coins = Array.from({ length: 300 }, spawn);
  const wrong = [];
  let [changes, moving] = [0, true];
  client.on("change", (_, { id, tick, x }) => {
    changes++;
    if (x !== xOf(id, tick)) wrong.push([id, tick]);
  });
  room.on("tick", () => {
    if (!moving) return;
    if (room.tick % 5 === 0) room.despawn(coins.splice(room.tick % 300, 1, spawn())[0]);
    for (const coin of coins) Object.assign(coin, { tick: room.tick, x: xOf(coin.id, room.tick) });
  });

  await world.advance(4000);
  if (link.lane) network.datagrams.set({ loss: 1 });
  await world.advance(4000);
  network.websocket.cut();
  if (link.lane) network.datagrams.set(link.lane);
  await world.advance(6000);
  moving = false;
  await world.advance(15_000);

  expect(wrong).toEqual([]);
  expect(changes).toBeGreaterThan(3000);
  expect(changes).toBeLessThan((300 * 14 * 30) / 2);
  expect(Object.fromEntries(client.entities.coin)).toEqual(
    Object.fromEntries(coins.map((coin) => [coin.id, { ...coin }])),
  );
});
