import { expect, test } from "vitest";
import { field } from "../src";
import { Schema, World } from "../src/internal-server.ts";

const schema = new Schema({ entities: { coin: { x: field.float32() } } });

test("a commit gives what changed since the last one, in order of id", () => {
  const world = new World(schema, { maxEntities: 10, historyTicks: 0 });
  const [a, b, c] = [1, 2, 3].map((x) => world.spawn("coin", { x }));
  world.commit(5);
  world.despawn(c);
  a.handle.x = 9;
  b.handle.x = 2;
  const { number, tick, changed } = world.commit(6);
  expect([number, tick, changed.map(({ id }) => id)]).toEqual([2, 6, [a.id, c.id]]);
});

test("rewinding to a tick that is yet to come gives the newest values", () => {
  const world = new World(schema, { maxEntities: 10, historyTicks: 5 });
  const coin = world.spawn("coin");
  for (const tick of [1, 2, 3]) world.commit((coin.handle.x = tick));
  expect([2.5, 1e9].map((tick) => world.rewind(coin, tick).x)).toEqual([2.5, 3]);
});
