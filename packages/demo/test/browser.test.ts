import { mkdtempSync, rmSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createRandom } from "@rask/netsim";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { requireSamples } from "../../../test/support/requirements.ts";
import { buildPage } from "../build.mjs";
import { FACING_LEFT, WALKING, WIDTH } from "../src/game.ts";
import { startDemo } from "../src/server/start-demo.ts";
import { foxIn, labelIn, pagesOn, playing, walk } from "./pages.ts";

const assets = fileURLToPath(new URL("../assets", import.meta.url));
const built = mkdtempSync(join(tmpdir(), "rask-demo-"));
beforeAll(() => buildPage(built));
afterAll(() => rmSync(built, { recursive: true }));

async function demo(context, resources = assets) {
  vi.spyOn(Math, "random").mockImplementation(createRandom(1));
  const { address, close } = await startDemo({
    page: built,
    resources,
    host: "127.0.0.1",
    port: 0,
  });
  context.onTestFinished(close);
  return pagesOn(context, `http://127.0.0.1:${address.port}/`);
}

const figure = async (page, id) => Number(await page.textContent(`#${id}`));

test("two pages see each other move and chat, and a reload keeps the seat", async (context) => {
  const open = await demo(context);
  const markup = "<img src=x>";
  const [ann, bob] = [await open("name=Ann"), await open(`name=${markup}`)];
  expect(await ann.textContent("#log")).toBe("");
  expect(await ann.getAttribute("#progress", "value")).toBe("1");
  await walk(ann, "Ann", bob);

  await bob.keyboard.press("Enter");
  await bob.keyboard.insertText("<b>wasd</b> &amp; 🦊");
  await bob.keyboard.press("Enter");
  await expect.poll(() => ann.textContent("#log")).toBe(`${markup} <b>wasd</b> &amp; 🦊`);
  expect(await ann.textContent("#scores")).toContain(markup);
  expect(await ann.locator("img, #log b").count()).toBe(0);

  await ann.keyboard.press("Space");
  await expect.poll(() => ann.evaluate(() => window.soundsPlayed)).toBeGreaterThan(0);

  const { id, owner } = await foxIn(ann, "Ann");
  await ann.reload();
  await playing(ann);
  expect(await ann.evaluate(() => [window.client.id, window.client.seats.size])).toEqual([
    owner,
    2,
  ]);
  expect((await foxIn(ann, "Ann")).id).toBe(id);
  await walk(ann, "Ann", bob);

  await ann.click("#toggle");
  await ann.fill("#name", "Anna");
  await ann.keyboard.press("Enter");
  await expect.poll(() => bob.textContent("#scores")).toContain("Anna");
});

test("it plays at a 150 ms round trip with jitter and 10% loss", async (context) => {
  const open = await demo(context);
  const [bob, ann] = [await open("name=Bob"), await open("name=Ann&delay=150&jitter=20&loss=10")];
  await walk(ann, "Ann", bob);
  await walk(bob, "Bob", ann);
  await expect.poll(() => figure(ann, "round-trip")).toBeGreaterThan(140);
  expect(await figure(ann, "up")).toBeGreaterThan(0);

  // Once she stands, the server has her exactly where she predicted.
  const gap = async () => Math.abs((await labelIn(ann, "Ann")).x - (await foxIn(bob, "Ann")).x);
  await expect.poll(gap).toBeLessThan(0.01);

  // Chromium makes no WebRTC connection on a machine that has only loopback.
  if (
    Object.values(networkInterfaces())
      .flat()
      .some(({ internal }) => !internal)
  ) {
    await expect.poll(() => ann.textContent("#lane")).toBe("WebRTC");
    await expect.poll(() => figure(ann, "lost")).toBeGreaterThan(2);
    await expect.poll(() => figure(ann, "repairs")).toBeGreaterThan(0);
  }

  await ann.click("#toggle");
  await ann.uncheck("#predict");
  await ann.check("#ghost");
  await ann.check("#block");
  await expect.poll(() => ann.textContent("#lane")).toBe("WebSocket");
  await walk(ann, "Ann", ann);
});

test("a finger moves the fox, and a tap throws", async (context) => {
  const open = await demo(context);
  const page = await open("name=Ann", { hasTouch: true, isMobile: true });
  const { x } = await foxIn(page, "Ann");
  const [sign, facing] = x < WIDTH / 2 ? [1, 0] : [-1, FACING_LEFT];
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });

  await touch("touchStart", { x: 200, y: 130 });
  await touch("touchMove", { x: 200 + 60 * sign, y: 130 });
  await expect.poll(async () => (await foxIn(page, "Ann")).status).toBe(WALKING | facing);
  await expect.poll(async () => sign * ((await foxIn(page, "Ann")).x - x)).toBeGreaterThan(40);
  await touch("touchEnd");
  await expect.poll(async () => (await foxIn(page, "Ann")).status).toBe(facing);

  await page.evaluate(() => {
    const { client } = window;
    client.onEvent(
      "thrown",
      ({ by }) => (window.threw ||= client.entities.fox.get(by).name === "Ann"),
    );
  });
  // The bot may have dazed her, and a dazed fox cannot throw.
  const tap = () => page.touchscreen.tap(200, 130).then(() => page.evaluate(() => window.threw));
  await expect.poll(tap, { interval: 200 }).toBe(true);
});

test("a folder without a character still plays, and says what is missing", async (context) => {
  const open = await demo(context, join(assets, "sounds"));
  const page = await open("name=Ann");
  expect(await page.textContent("#log")).toContain("No character to draw");
  await walk(page, "Ann", page);
});

test.for(["Thief", "alien-4.2"])("the outside character %s walks", async (name, context) => {
  const open = await demo(context, requireSamples(context, `assets/character/${name}`));
  const page = await open("name=Ann");
  await walk(page, "Ann", page);
  expect(await page.textContent("#log")).toBe("");
});
