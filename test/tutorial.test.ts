// Follows docs/tutorial.md and docs/prediction.md as a reader would, and plays the result.
import { expect, test } from "vitest";
import { filesOf, readManual, runGame } from "./support/manual-game.ts";

const tutorial = readManual("tutorial.md");
const steps = readManual("prediction.md")
  .split(/^## \d\. /m)
  .slice(1);

/** The reader's files after the tutorial and this many of the prediction page's steps. */
const filesAfter = (stepCount) => filesOf(tutorial, steps.slice(0, stepCount).join(""));

async function run(context, files) {
  const { visit, ...game } = await runGame(context, tutorial, files);
  async function open(name) {
    const page = await visit(name, watchCanvas);
    await expect.poll(() => heroIn(page, name)).toBeDefined();
    return page;
  }
  const [ann, bob] = [await open("Ann"), await open("Bob")];
  await expect.poll(() => heroIn(ann, "Bob")).toBeDefined();
  return { ann, bob, ...game };
}

/** Runs in the page, and keeps what the last frame drew. */
function watchCanvas() {
  const { prototype } = CanvasRenderingContext2D;
  const spy = (method, listener) => {
    const original = prototype[method];
    prototype[method] = function (...args) {
      listener.apply(this, args);
      original.apply(this, args);
    };
  };
  spy("reset", () => (window.drawn = { heroes: {}, coins: [], discs: [] }));
  spy("arc", (x, y, radius) => window.drawn.discs.push({ x, y, radius }));
  spy("drawImage", ({ width }, x, y) => width && window.drawn.coins.push({ x: x + 8, y: y + 8 }));
  spy("fillText", function (text, x, y) {
    const [name, score] = text.split(": ");
    window.drawn.heroes[name] = { x, y: y + 24, score: Number(score), color: this.fillStyle };
  });
}

const heroIn = (page, name) => page.evaluate((name) => window.drawn?.heroes[name], name);

/** Presses the arrow keys that lead to the nearest coin, until the score is reached. */
function collectCoins(page, name, score) {
  const steer = ([name, score]) => {
    const hero = window.drawn.heroes[name];
    const away = (coin) => Math.hypot(coin.x - hero.x, coin.y - hero.y);
    if (window.drawn.coins.length === 0) return false;
    const [{ x, y }] = window.drawn.coins.sort((a, b) => away(a) - away(b));
    const gaps = { Right: x - hero.x, Left: hero.x - x, Down: y - hero.y, Up: hero.y - y };
    for (const [key, gap] of Object.entries(gaps)) {
      const type = gap > 12 && hero.score < score ? "keydown" : "keyup";
      dispatchEvent(new KeyboardEvent(type, { code: `Arrow${key}` }));
    }
    return hero.score >= score;
  };
  return page.waitForFunction(steer, [name, score]);
}

/** Walks Ann towards the middle until she is drawn 60 pixels further in the watcher's page. */
async function walk(ann, watcher) {
  const { x } = await heroIn(ann, "Ann");
  const key = x < 240 ? "ArrowRight" : "ArrowLeft";
  await ann.keyboard.down(key);
  await expect.poll(async () => Math.abs((await heroIn(watcher, "Ann")).x - x)).toBeGreaterThan(60);
  await ann.keyboard.up(key);
}

test("the tutorial's players collect coins, and see each other's scores and news", async (context) => {
  const { ann, bob, expectNoErrors } = await run(context, filesAfter(0));
  await collectCoins(ann, "Ann", 5);
  await expect.poll(async () => (await heroIn(bob, "Ann")).score).toBeGreaterThanOrEqual(5);
  await expect.poll(() => bob.textContent("p")).toBe("Ann has 5!");
  expect((await heroIn(ann, "Ann")).color).toBe((await heroIn(bob, "Ann")).color);
  expectNoErrors();
});

test("after step 1, inputs move the hero on the server", async (context) => {
  const { ann, bob, expectNoErrors } = await run(context, filesAfter(1));
  await walk(ann, bob);
  expectNoErrors();
});

test("after step 2, the hero moves without an answer from the server", async (context) => {
  const { ann, server, expectNoErrors } = await run(context, filesAfter(2));
  server.kill("SIGSTOP");
  await walk(ann, ann);
  expectNoErrors();
});

test.for([3, 4])("after step %i, a click on a hero hits it", async (count, context) => {
  const { ann, bob, expectNoErrors } = await run(context, filesAfter(count));
  await walk(ann, bob);
  await expect
    .poll(
      async () => {
        const { x, y } = await heroIn(bob, "Ann");
        await bob.click("canvas", { position: { x: Math.min(x, 479), y: Math.min(y, 479) } });
        return ann.textContent("p");
      },
      { interval: 300 },
    )
    .toBe("Bob hit Ann!");
  expectNoErrors();
});

test("after step 5, a snowball flies and the ball is pushed without an answer from the server", async (context) => {
  expect(steps).toHaveLength(5);
  const { ann, server, expectNoErrors } = await run(context, filesAfter(5));
  const discsOf = (radius) =>
    ann.evaluate((radius) => window.drawn.discs.filter((disc) => disc.radius === radius), radius);
  await expect.poll(() => discsOf(14)).toHaveLength(1);
  const [ball] = await discsOf(14);
  server.kill("SIGSTOP");
  await ann.click("canvas", { position: { x: 240, y: 240 } });
  await ann.waitForFunction(() => window.drawn.discs.some(({ radius }) => radius === 5));

  await ann.waitForFunction((ball) => {
    const hero = window.drawn.heroes.Ann;
    const gaps = {
      Right: ball.x - hero.x,
      Left: hero.x - ball.x,
      Down: ball.y - hero.y,
      Up: hero.y - ball.y,
    };
    for (const [key, gap] of Object.entries(gaps)) {
      dispatchEvent(new KeyboardEvent(gap > 0 ? "keydown" : "keyup", { code: `Arrow${key}` }));
    }
    const { x, y } = window.drawn.discs.find(({ radius }) => radius === 14);
    return Math.hypot(x - ball.x, y - ball.y) > 10;
  }, ball);
  expectNoErrors();
});
