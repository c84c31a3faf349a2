// Numbers in structs beside flat ones: both must be drawn, predicted and rewound alike.
import { defineGame, field } from "@rask/server";
import { expect, test, vi } from "vitest";
import { upTo } from "../network/support.ts";
import { virtualGame } from "../support/virtual-game.ts";

const coordinate = field.fixed({ min: -5000, max: 5000, step: 0.01 });
const game = defineGame({
  entities: {
    hero: {
      x: coordinate,
      body: field.struct({ position: field.struct({ x: coordinate }) }),
      trail: field.array(coordinate, { maxLength: 2000 }),
    },
  },
  input: { push: field.int(4) },
});

function step(hero, { push }, seconds) {
  hero.x += push * seconds * 10;
  hero.body.position.x += push * seconds * 10;
}

async function playing() {
  const world = await virtualGame({ game });
  const { client, room, player } = await world.join({ lane: { delayMs: 50, loss: 0.1 } });
  const hero = room.spawn("hero", { owner: player.id });
  const mine = await world.until(() => client.entities.hero.get(hero.id));
  return { ...world, client, room, player, hero, mine };
}

test("they are interpolated and rewound", async () => {
  const { client, room, player, hero, mine, clock } = await playing();
  room.on("tick", () => (player.nextInput(), step(hero, { push: 3 }, 1 / 30)));
  client.on("tick", () => client.sendInput({ push: 0 }));
  clock.advance(2000);
  const drawn = upTo(30).map(() => (clock.advance(7), client.interpolated(mine)));
  const [rewound] = room.rewind(player, [hero]);

  // Those 210 ms hold seven ticks.
  expect(new Set(drawn.map(({ x }) => x)).size).toBeGreaterThan(14);
  expect(rewound.x).toBeLessThan(hero.x - 1);
  for (const { x, body } of [...drawn, rewound]) expect(body.position.x).toBe(x);
});

test("they are predicted without corrections, and a correction is smoothed", async () => {
  const { client, room, player, hero, mine, clock } = await playing();
  room.on("tick", (seconds) => {
    for (let input; (input = player.nextInput());) step(hero, input, seconds);
  });
  const prediction = client.predict(mine, step);
  client.sendInput({ push: 7 });
  expect([prediction.state.body.position.x, mine.body.position.x]).toEqual([2.33, 0]);
  client.on("tick", () => client.sendInput({ push: 7 }));
  clock.advance(3000);
  expect(prediction.corrections).toBe(0);

  step(hero, { push: 1 }, 1);
  for (const { x, body } of upTo(60).map(() => (clock.advance(10), client.interpolated(mine)))) {
    expect(body.position.x).toBe(x);
  }
  expect(prediction.corrections).toBe(1);
});

test("a predicted entity that takes several packets gets one warning", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const { client, hero, mine, until } = await playing();
  client.predict(mine, step);
  for (const value of [1, 2]) {
    hero.trail = Array(2000).fill(value);
    await until(() => mine.trail[0] === value);
  }
  expect(warn.mock.calls).toEqual([[expect.stringContaining("predicted hero took several")]]);
});
