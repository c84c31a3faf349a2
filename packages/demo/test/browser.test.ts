import { mkdtempSync, rmSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createRandom } from "@rask/netsim";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { tempFolder } from "../../../test/saving/support.ts";
import { requireSamples } from "../../../test/support/requirements.ts";
import { join as joinGame } from "../../../test/support/real-game.ts";
import { buildPage } from "../build.mjs";
import { FACING_LEFT, game, HEIGHT, WALKING, WIDTH } from "../src/game.ts";
import { gameOptions } from "../src/server/game-options.ts";
import { startDemo } from "../src/server/start-demo.ts";
import { coversOf, foxIn, labelIn, pagesOn, playing, walk } from "./pages.ts";

const assets = fileURLToPath(new URL("../assets", import.meta.url));
const sounds = join(assets, "sounds");
const built = mkdtempSync(join(tmpdir(), "rask-demo-"));
beforeAll(() => buildPage(built));
afterAll(() => rmSync(built, { recursive: true }));

async function start(context, { resources = assets, port = 0, saves } = {}) {
  vi.spyOn(Math, "random").mockImplementation(createRandom(1));
  const { address, close } = await startDemo({
    page: built,
    resources,
    saves,
    host: "127.0.0.1",
    port,
  });
  context.onTestFinished(close);
  return { port: address.port, url: `http://127.0.0.1:${address.port}/`, close };
}

const demo = async (context, resources) =>
  pagesOn(context, (await start(context, { resources })).url);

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

test("a page keeps its fox through hasty reloads, and its name through a restart", async (context) => {
  // A busy machine may need longer for two reloads than the demo keeps a seat.
  vi.spyOn(gameOptions, "limits", "get").mockReturnValue({ resumeMs: 60_000 });
  const { url, port, close } = await start(context, { resources: sounds });
  const page = await (await pagesOn(context, url))("");
  const hasFocus = () => page.evaluate(() => document.activeElement.id);
  await page.click("#toggle");
  for (const id of ["delay", "ghost", "name", "message"]) {
    for (const key of ["Escape", "Enter"]) {
      await page.focus(`#${id}`);
      await page.keyboard.press(key);
      expect([id, key, await hasFocus()]).toEqual([id, key, ""]);
    }
  }
  for (const [name, key] of Object.entries({ "Annabelle12👩‍🚀!": "Enter", Oops: "Escape" })) {
    await page.fill("#name", name);
    await page.keyboard.press(key);
    await expect.poll(() => page.inputValue("#name")).toBe("Annabelle12👩‍🚀");
  }
  const name = await page.inputValue("#name");
  const ownId = () => page.evaluate(() => window.client.id);
  const owner = await ownId();

  await page.addInitScript(() => {
    if (window.name === "stalled") window.WebSocket = class extends EventTarget {};
  });
  for (const mode of ["stalled", ""]) {
    await page.evaluate((mode) => (window.name = mode), mode);
    await page.reload();
  }
  await playing(page);
  expect([await ownId(), (await foxIn(page, name)).owner]).toEqual([owner, owner]);

  await close();
  await page.click("#again");
  await expect.poll(() => page.textContent("#status")).toContain("Waiting for the server");
  await expect.poll(() => page.textContent("#lane")).toBe("Offline");
  expect(await page.textContent("#round-trip")).toBe("–");
  await Promise.all([page.waitForEvent("load"), start(context, { resources: sounds, port })]);
  await playing(page);
  expect(await foxIn(page, name)).toBeDefined();
});

test("a round goes on with its scores through a restart", async (context) => {
  vi.spyOn(gameOptions, "limits", "get").mockReturnValue({ resumeMs: 60_000 });
  const onRoom = vi.spyOn(gameOptions, "onRoom");
  const saves = await tempFolder(context);
  const { url, port, close } = await start(context, { resources: sounds, saves });
  const open = await pagesOn(context, url);
  const [ann, bob] = [await open("name=Ann"), await open("name=Bob")];
  const [[before]] = onRoom.mock.calls;
  // Away from where coins can lie.
  for (const [at, fox] of [...before.entities.fox.values()].entries())
    Object.assign(fox, { score: 3 + at, y: 0 });
  await expect.poll(() => ann.textContent("#scores")).toBe("Bob4Ann3");
  await expect.poll(() => ann.evaluate(() => window.client.lane)).toBe("datagram");
  const { id } = await foxIn(ann, "Ann");

  await close();
  await expect.poll(() => ann.textContent("#status")).toBe("Reconnecting…");
  await start(context, { resources: sounds, saves, port });
  for (const page of [ann, bob]) {
    await expect
      .poll(() => page.evaluate(() => [document.body.dataset.state, window.client.lane]))
      .toEqual(["playing", "datagram"]);
  }
  await walk(ann, "Ann", bob);
  expect([await bob.textContent("#scores"), (await foxIn(bob, "Ann")).id]).toEqual([
    "Bob4Ann3",
    id,
  ]);
  expect(onRoom.mock.calls[1][0].restored).toBe(true);
});

test("on a phone in a full room, the own fox and its words stay in sight", async (context) => {
  const onRoom = vi.spyOn(gameOptions, "onRoom");
  const { url } = await start(context, { resources: sounds });
  const open = await pagesOn(context, url);
  const page = await open("name=Ann&room=r", { viewport: { width: 390, height: 720 } });
  for (let count = 0; count < 7; count++) {
    const other = await joinGame(context, url.replace("http", "ws"), { game, room: "r", load: [] });
    for (const name in game.events) other.onEvent(name, () => {});
    other.send("say", { text: "Has anybody seen the coin that was here by the pond?" });
  }
  const [[room]] = onRoom.mock.calls;
  const ann = room.entities.fox.get((await foxIn(page, "Ann")).id);

  for (const y of [HEIGHT, 0]) {
    const words = [..."abcdefgh"].map((letter) => letter.repeat(4) + y);
    room.teleport(Object.assign(ann, { x: 0, y }));
    await expect.poll(async () => (await foxIn(page, "Ann")).y).toBe(y);
    let saidAt = 0;
    const sight = async () => {
      // On a busy machine the bubble may be gone before it was looked at.
      if (Date.now() - saidAt > 3000) {
        saidAt = Date.now();
        await page.evaluate((text) => window.client.send("say", { text }), words.join(" "));
      }
      const labels = Object.entries(await page.evaluate(() => window.labels));
      const lines = labels.filter(([text]) => words.some((word) => text.includes(word)));
      const { start } = await labelIn(page, "Ann");
      const points = lines.flatMap(([, { start, end }]) => [start, end]);
      points.push(start, { x: start.x + 10, y: start.y + 40 });
      return {
        said: lines.map(([text]) => text).join(" "),
        outside: points.filter(({ x, y }) => x < 0 || x > 390 || y < 10),
        covers: (await Promise.all(points.map((point) => coversOf(page, point)))).flat(),
      };
    };
    await expect.poll(sight).toEqual({ said: words.join(" "), outside: [], covers: [] });
  }
  const linesShown = () => page.locator("#log li:visible").count();
  expect(await linesShown()).toBeGreaterThan(0);
  await page.evaluate(() => document.getAnimations().forEach((animation) => animation.finish()));
  expect(await linesShown()).toBe(0);
  await page.keyboard.press("Enter");
  expect(await linesShown()).toBe(6);
  await page.close();

  const ninth = await open("room=r", { until: (page) => page.waitForSelector("#again") });
  expect(await ninth.textContent("#status")).toBe("This room is full: it has space for 8 foxes.");
  await ninth.click("#elsewhere");
  await playing(ninth);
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
    client.on(
      "spawn",
      (type, { owner }) => (window.threw ||= type === "snowball" && owner === client.id),
    );
  });
  // The bot may have dazed her, and a dazed fox cannot throw.
  const tap = () => page.touchscreen.tap(200, 130).then(() => page.evaluate(() => window.threw));
  await expect.poll(tap, { interval: 200 }).toBe(true);
});

test("a folder without a character still plays, and says what is missing", async (context) => {
  const open = await demo(context, sounds);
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
