// Follows docs/tutorial.md and docs/prediction.md as a reader would, and plays the result.
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { launchChromium } from "./support/chromium.ts";

const inRepo = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const tutorial = readFileSync(inRepo("docs/tutorial.md"), "utf8");
const steps = readFileSync(inRepo("docs/prediction.md"), "utf8")
  .split(/^## \d\. /m)
  .slice(1);

function blocksOf(markdown, language) {
  const fence = new RegExp(`^\`\`\`(?:${language})\\n(.*?)^\`\`\`$`, "gms");
  return Array.from(markdown.matchAll(fence), (match) => match[1]);
}

/** The reader's files after the tutorial and this many of the prediction page's steps. */
function filesAfter(stepCount) {
  const files = Object.fromEntries(
    blocksOf(tutorial, "js|html").map((code) => [/^\S+ (\S+)/.exec(code)[1], code]),
  );
  const diffs = blocksOf(steps.slice(0, stepCount).join(""), "diff").join("");
  for (const [, name, hunk] of diffs.matchAll(/^@@ (\S+) @@\n((?:[ +-].*\n)+)/gm)) {
    const before = hunk.replace(/^\+.*\n/gm, "").replace(/^./gm, "");
    const after = hunk.replace(/^-.*\n/gm, "").replace(/^./gm, "");
    const parts = files[name].split(before);
    expect(parts, `${name} must hold this once:\n${before}`).toHaveLength(2);
    files[name] = parts.join(after);
  }
  return files;
}

/** Runs a program until the test ends, and waits for it to print the port that it took. */
async function start(context, folder, command, args) {
  const child = spawn(command, args, { cwd: folder });
  context.onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const address = /127\.0\.0\.1:(\d+)\D/;
  await expect.poll(() => output).toMatch(address);
  return { child, port: address.exec(output)[1], output: () => output };
}

/** Only the ports differ from the pages, and `@rask/*` is this checkout's source. */
async function run(context, files) {
  const browser = await launchChromium(context);
  const folder = mkdtempSync(join(tmpdir(), "rask-tutorial-"));
  context.onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  mkdirSync(join(folder, "assets"));
  const save = (port) => {
    for (const [name, code] of Object.entries(files)) {
      writeFileSync(join(folder, name), code.replace("3000", port));
    }
  };
  const tsconfig = inRepo("tsconfig.base.json");

  save("0");
  buildSync({
    entryPoints: [join(folder, "server.js")],
    outfile: join(folder, "server.mjs"),
    bundle: true,
    platform: "node",
    format: "esm",
    tsconfig,
    alias: { ws: inRepo("packages/server/node_modules/ws/wrapper.mjs") },
    external: [inRepo("packages/server/node_modules/*")],
  });
  const server = await start(context, folder, process.execPath, ["server.mjs"]);
  save(server.port);
  const flags = /^npx esbuild (.*)/m.exec(tutorial)[1].replace("8000", "0").split(" ");
  const esbuild = inRepo("node_modules/.bin/esbuild");
  const site = await start(context, folder, esbuild, [...flags, `--tsconfig=${tsconfig}`]);

  const errors = [];
  async function open(name) {
    const page = await browser.newPage({ viewport: { width: 520, height: 560 } });
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (line) => /Error/.test(line.text()) && errors.push(line.text()));
    await page.addInitScript(watchCanvas);
    await page.goto(`http://127.0.0.1:${site.port}/?name=${name}`);
    await expect.poll(() => heroIn(page, name)).toBeDefined();
    return page;
  }
  const [ann, bob] = [await open("Ann"), await open("Bob")];
  await expect.poll(() => heroIn(ann, "Bob")).toBeDefined();
  const expectNoErrors = () => {
    expect(errors).toEqual([]);
    expect(server.output()).not.toMatch(/threw/);
  };
  return { ann, bob, server: server.child, expectNoErrors };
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
  spy("reset", () => (window.drawn = { heroes: {}, coins: [] }));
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

test("after step 3, a click on a hero hits it", async (context) => {
  expect(steps).toHaveLength(3);
  const { ann, bob, expectNoErrors } = await run(context, filesAfter(3));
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
