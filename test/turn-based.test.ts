// Follows docs/turn-based.md as a reader would, and plays the result.
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { launchChromium } from "./support/chromium.ts";

const inRepo = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const manual = readFileSync(inRepo("docs/turn-based.md"), "utf8");

/** Every run deals the same cards. */
const SEEDED =
  "{ let seed = 7; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647; }";

function filesOfPage() {
  const blocks = manual.matchAll(/^```(?:js|html)\n(\S+ (\S+).*?)^```$/gms);
  return Object.fromEntries(Array.from(blocks, ([, code, name]) => [name, code]));
}

function withPartners(files) {
  for (const [, name, hunk] of manual.matchAll(/^@@ (\S+) @@\n((?:[ +-].*\n)+)/gm)) {
    const without = (lines) => hunk.replace(lines, "").replace(/^./gm, "");
    const parts = files[name].split(without(/^\+.*\n/gm));
    expect(parts, `${name} must hold this once:\n${hunk}`).toHaveLength(2);
    files[name] = parts.join(without(/^-.*\n/gm));
  }
  return files;
}

/** Only the ports and the seed differ from the page, and `@rask/*` is this checkout's source. */
async function run(context, files) {
  const browser = await launchChromium(context);
  const folder = mkdtempSync(join(tmpdir(), "rask-turn-based-"));
  context.onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const tsconfig = inRepo("tsconfig.base.json");
  let printed = "";

  async function start(port, command, args, prepare = () => {}) {
    for (const [name, code] of Object.entries(files)) {
      writeFileSync(join(folder, name), code.replace("3000", port));
    }
    prepare();
    const child = spawn(command, args, { cwd: folder });
    context.onTestFinished(() => void child.kill("SIGKILL"));
    printed = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => (printed += text));
    const address = /127\.0\.0\.1:(\d+)\D/;
    await expect.poll(() => printed).toMatch(address);
    return address.exec(printed)[1];
  }

  const gamePort = await start(0, process.execPath, ["server.mjs"], () =>
    buildSync({
      entryPoints: [join(folder, "server.js")],
      outfile: join(folder, "server.mjs"),
      banner: { js: SEEDED },
      bundle: true,
      platform: "node",
      format: "esm",
      tsconfig,
      alias: { ws: inRepo("packages/server/node_modules/ws/wrapper.mjs") },
      external: [inRepo("packages/server/node_modules/*")],
    }),
  );
  const flags = /^npx esbuild (.*)/m.exec(manual)[1].replace("8000", "0").split(" ");
  const esbuild = inRepo("node_modules/.bin/esbuild");
  const sitePort = await start(gamePort, esbuild, [...flags, `--tsconfig=${tsconfig}`]);

  const errors = [];
  async function open(name) {
    const page = await browser.newPage({ viewport: { width: 480, height: 500 } });
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (line) => /Error|Rask/.test(line.text()) && errors.push(line.text()));
    await page.goto(`http://127.0.0.1:${sitePort}/?name=${name}`);
    await expect.poll(() => page.textContent("#seats")).toContain(name);
    return page;
  }
  function expectNoErrors() {
    expect(errors).toEqual([]);
    expect(printed).not.toMatch(/threw/);
  }
  return { open, expectNoErrors };
}

/** What a page shows. A card is such as "red 3", or "back". */
function tableIn(page) {
  return page.evaluate(() => {
    const cardsIn = (parent) =>
      Array.from(parent.querySelectorAll(".card"), (card) =>
        `${card.classList[1]} ${card.textContent}`.trim(),
      );
    const rows = [...document.querySelectorAll("li")];
    return {
      top: cardsIn(document.querySelector("#top"))[0],
      hands: rows.map(cardsIn),
      turn: rows.findIndex((row) => row.className === "turn"),
      answer: document.querySelector("#answer").textContent,
      log: document.querySelector("#log").textContent.split("\n"),
    };
  });
}

const shows = (page, table) => expect.poll(() => tableIn(page)).toMatchObject(table);
const click = (page, selector) => page.$eval(selector, (button) => button.click());
const play = (page, index) => click(page, `.card:enabled:nth-of-type(${index + 1})`);
const matches = (card, top) => card.split(" ").some((part) => top.split(" ").includes(part));
const BACKS = Array(5).fill("back");

test("two players are refused what the rules forbid, and play a round to its end", async (context) => {
  const { open, expectNoErrors } = await run(context, filesOfPage());
  const ann = await open("Ann");
  await click(ann, "#deal");
  await shows(ann, { answer: "Wait for a second player." });
  const bob = await open("Bob");
  await click(ann, "#deal");
  await shows(ann, { turn: 1, hands: [expect.not.arrayContaining(["back"]), BACKS] });
  await shows(bob, { turn: 1, hands: [BACKS, expect.not.arrayContaining(["back"])] });

  await play(ann, 0);
  await shows(ann, { answer: "It is Bob's turn." });
  const { top, hands } = await tableIn(bob);
  await play(
    bob,
    hands[1].findIndex((card) => !matches(card, top)),
  );
  await shows(bob, { answer: `Play a ${top.replace(" ", " card or any ")}.`, top, hands });

  await click(bob, "#draw");
  await shows(bob, { answer: expect.stringContaining("You drew") });
  const drawn = await tableIn(bob);
  expect(drawn.answer).toBe(`You drew ${drawn.hands[1][5]}.`);

  for (let turn = 0; turn >= 0;) {
    const page = [ann, bob][turn];
    await shows(page, { turn });
    const { top, hands } = await tableIn(page);
    const index = hands[turn].findIndex((card) => matches(card, top));
    await (index < 0 ? click(page, "#draw") : play(page, index));
    turn = index >= 0 && hands[turn].length === 1 ? -1 : 1 - turn;
  }
  await shows(ann, { turn: -1, log: expect.arrayContaining([expect.stringMatching(/wins!$/)]) });
  await shows(bob, { turn: -1, log: (await tableIn(ann)).log });
  expect(await bob.textContent("#seats")).toContain("wins: 1");
  expectNoErrors();
});

test("partners see each other's cards, and the other team does not", async (context) => {
  const { open, expectNoErrors } = await run(context, withPartners(filesOfPage()));
  const [ann, bob, cy] = [await open("Ann"), await open("Bob"), await open("Cy")];
  await click(ann, "#deal");
  const faces = Array(5).fill(expect.stringMatching(/^\w+ \d$/));
  await shows(ann, { hands: [faces, BACKS, faces] });
  await shows(cy, { hands: (await tableIn(ann)).hands });
  await shows(bob, { hands: [BACKS, faces, BACKS] });
  expectNoErrors();
});
