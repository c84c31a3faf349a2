// A real server and real clients, on a simulated mobile network and in virtual time.
import { createTestServer } from "@rask/testing";
import { expect, onTestFinished, test } from "vitest";
import { RADIUS } from "./game.ts";
import { fits, STARTS } from "./map.ts";
import options from "./server.ts";

const REST = { x: 0, y: 0, angle: 0, shoots: false };

async function start() {
  const game = await createTestServer(options, { network: "mobile" });
  onTestFinished(() => game.close());
  const ann = await game.connect({ params: { name: "Ann" } });
  const hero = await game.until(() => [...ann.entities.hero.values()][0]);
  return { game, ann, hero };
}

test("a wall stops a hero", async () => {
  const { game, ann, hero } = await start();
  ann.on("tick", () => ann.sendInput({ ...REST, x: -1 }));
  await game.advance(3000);

  expect(hero.x).toBeLessThan(STARTS[0].x);
  expect(fits(hero, RADIUS)).toBe(true);
});

test("a shot that hits scores, and everyone hears of it", async () => {
  const { game, ann, hero } = await start();
  const bob = await game.connect({ params: { name: "Bob" } });
  const news: string[] = [];
  for (const client of [ann, bob]) client.onEvent("news", ({ text }) => news.push(text));
  await game.advance(1000);

  // Bob starts to the right of Ann.
  ann.sendInput({ ...REST, shoots: true });
  ann.on("tick", () => ann.sendInput(REST));
  await game.until(() => news.length === 2 && hero.score >= 3);

  expect(news).toEqual(["Ann hit Bob!", "Ann hit Bob!"]);
});
