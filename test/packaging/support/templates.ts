// Each template of `rask init` as a new user meets it: made, installed, tested, built and played.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { launchChromium } from "../../support/chromium.ts";
import { run, start } from "./commands.ts";
import { installDependencies, scratchFolder } from "./projects.ts";

const SLOW = { timeoutMs: 200_000 };
const PATIENT = { timeout: 60_000, interval: 50 };
const textOf = (page, selector) => expect.poll(() => page.innerText(selector), PATIENT);

/** Runs one of the project's scripts, and waits for its address. */
async function serve(context, folder, command, pattern, env) {
  const started = start(folder, ["npm", "run", ...command], env);
  context.onTestFinished(started.stop);
  const output = () => stripVTControlCharacters(started.stdout + started.stderr);
  await expect.poll(output, PATIENT).toMatch(pattern);
  return { url: pattern.exec(output())[0], output, started };
}

const GAMES = {
  action: {
    flags: ["--udp-port=0"],
    edit: ["src/server.ts", "} hit $", "} tagged $"],
    async begin({ ann, bob }) {
      for (const page of [ann, bob]) await page.waitForSelector("canvas");
    },
    /** Bob starts to the right of Ann, and is put elsewhere by a hit. */
    async play({ ann, bob }, isEdited) {
      const { x, y, width, height } = await ann.locator("canvas").boundingBox();
      await ann.mouse.move(x + (width * 840) / 960, y + (height * 96) / 672);
      const news = async () => (await ann.mouse.down(), bob.innerText("#news"));
      await expect.poll(news, PATIENT).toBe(isEdited ? "Ann tagged Bob!" : "Ann hit Bob!");
    },
  },
  cards: {
    flags: [],
    edit: ["src/rooms/table.ts", "takes the trick.`", "wins the trick.`"],
    async begin({ ann, bob }, isDev) {
      if (isDev) {
        await ann.click("text=Open a table");
        await bob.click('li:has-text("Ann\'s table") button');
      } else {
        for (const page of [ann, bob]) await page.click("text=Quick match");
      }
      await textOf(ann, ".seats").toContain("Bob");
      await ann.click("text=Deal");
      await ann.click(".hand button");
      await textOf(ann, "[role=alert]").toBe("It is not your turn.");
      const hand = await ann.innerText(".hand");
      await ann.reload();
      await textOf(ann, ".hand").toBe(hand);
    },
    async play({ ann, bob }, isEdited) {
      const suit = (await bob.innerText(".hand button")).at(-1);
      await bob.click(".hand button");
      await textOf(ann, "[role=status]").toBe("Your turn.");
      const fitting = ann.locator(".hand button", { hasText: suit });
      await ((await fitting.count()) > 0 ? fitting : ann.locator(".hand button")).first().click();
      await textOf(bob, "[role=status]").toContain(isEdited ? "wins the" : "takes the trick");
    },
  },
};

/** Starts the server and the page of `dev` or `start`, and opens that page twice. */
async function openGame(context, folder, mode, flags) {
  const command = [`${mode}:server`, "--", "--port=0", ...flags];
  const server = await serve(context, folder, command, /ws:\S+(?=\n)/);
  const env = { VITE_SERVER_URL: server.url };
  if (mode === "start") await run(folder, ["npm", "run", "build"], { ...SLOW, env });
  const address = ["--", "--port=0", "--host=127.0.0.1"];
  const site = await serve(context, folder, [`${mode}:page`, ...address], /http:\S+(?=\n)/, env);

  // Without a GPU, Phaser's canvas renderer leaves a page far more time than WebGL does.
  const browser = await launchChromium(context, ["--disable-3d-apis"]);
  const [pages, faults] = [{}, []];
  context.onTestFinished(() => expect(faults).toEqual([]));
  for (const name of ["Ann", "Bob"]) {
    const page = (pages[name.toLowerCase()] = await browser.newPage());
    page.on("pageerror", (error) => faults.push(error));
    await page.goto(`${site.url}?name=${name}`);
    await page.waitForSelector("canvas, fieldset:enabled", PATIENT);
  }
  return {
    pages,
    server,
    close: () => Promise.all([browser.close(), server.started.stop(), site.started.stop()]),
  };
}

/** `projectOf` gives a folder in which `rask` is installed. */
export function testTemplates(projectOf, npm) {
  test.for(Object.entries(GAMES))(
    "the %s template is made, installed, tested, built, played, and edited while it is played",
    { timeout: 900_000 },
    async ([template, { flags, edit, begin, play }], context) => {
      const parent = await scratchFolder(context);
      const folder = join(parent, "game");
      const rask = join(projectOf(), "node_modules/.bin/rask");
      await run(parent, [rask, "init", "game", "--template", template]);
      await installDependencies(folder, [], npm);
      expect(await run(folder, ["npm", "test"], SLOW)).toMatch(/2 passed/);
      await run(folder, ["npm", "run", "build"], SLOW);

      const built = await openGame(context, folder, "start", flags);
      await begin(built.pages, false);
      await play(built.pages, false);
      await built.close();

      const { pages, server } = await openGame(context, folder, "dev", flags);
      await begin(pages, true);
      const [path, from, to] = [join(folder, edit[0]), ...edit.slice(1)];
      await writeFile(
        path,
        (await readFile(path, "utf8")).replace(from, () => to),
      );
      await expect.poll(server.output, PATIENT).toContain(`Reloaded ${edit[0]}`);
      await play(pages, true);
      expect(server.output()).not.toMatch(/^(warn|error):/m);
    },
  );
}
