import { once } from "node:events";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { connect, defineGame, field } from "@rask/client";
import { describe, expect, test } from "vitest";
import { png } from "../../resource-formats/test/fixtures.ts";
import { openPage } from "../../../test/browser/page.ts";
import { scratchFolder, writeFiles } from "../../../test/packaging/support/projects.ts";
import { loopbackCertificate } from "../../../test/support/certificate.ts";
import { holdPort, listening, runRask, spawnRask } from "../../../test/support/rask-command.ts";

const game = defineGame({
  entities: { hero: { score: field.uint(16) }, coin: {} },
  requests: { score: {} },
});

const FILES = {
  "package.json": '{ "type": "module" }',
  "rules/points.ts": "export const POINTS: number = 1;",
  "server.ts": `
    import { POINTS } from "./rules/points";
    export default {
      game: ${JSON.stringify(game)},
      onRoom(room: any) {
        room.on("join", ({ id }) => room.spawn("hero", { owner: id }));
        room.onRequest("score", (_, { id }) => {
          for (const hero of room.entities.hero.values()) if (hero.owner === id) hero.score += POINTS;
        });
        // more
      },
    };`,
};

async function develop(context, { files = {}, args = [], listens = true } = {}) {
  const { expect } = context;
  const cwd = await scratchFolder(context);
  await writeFiles(cwd, { ...FILES, ...files });
  const rask = spawnRask(context, ["dev", "--port", 0, "--game", "server.ts", ...args], { cwd });
  if (listens) await listening(rask);
  const reloads = () => rask.stdout.match(/^Reloaded /gm)?.length ?? 0;

  /** Saves as many editors do, by replacing the file. */
  async function save(name, from, to) {
    const path = join(cwd, name);
    await writeFile(`${path}~`, (await readFile(path, "utf8")).replace(from, to));
    await rename(`${path}~`, path);
  }
  async function reloadedBy(change) {
    const before = reloads();
    await change();
    await expect.poll(reloads).toBeGreaterThan(before);
  }
  return {
    rask,
    cwd,
    save,
    reloadedBy,
    edit: (...how) => reloadedBy(() => save(...how)),
    shows: (text) => expect.poll(() => rask.stderr).toMatch(text),
    async play(options) {
      const client = await connect(rask.url, { game, room: "r", ...options });
      context.onTestFinished(() => client.close());
      const score = () =>
        client
          .request("score")
          .then(
            () => [...client.entities.hero.values()].find(({ owner }) => owner === client.id).score,
          );
      return { client, score };
    },
  };
}

test("a page goes on with its score through new rules, a broken save and a grown game", async (context) => {
  const { rask, edit, save, shows, play } = await develop(context);
  const page = await openPage(context);
  await page.evaluate(
    async ([url, game]) => {
      window.client = await window.rask.connect(url, { game, room: "r" });
    },
    [rask.url, game],
  );
  const score = () =>
    page.evaluate(async () => {
      await client.request("score");
      return [client.id, client.entities.hero.values().next().value.score, client.outdated];
    });
  const [id] = await score();
  expect(await score()).toEqual([id, 2, false]);

  await edit("rules/points.ts", "= 1", "= 10");
  expect(await score()).toEqual([id, 12, false]);

  await save("rules/points.ts", "= 10", "= = 100");
  await shows("The game goes on");
  expect(rask.stderr).toMatch(/points\.ts:1:\d+: ERROR: Unexpected "="/);
  expect(await score()).toEqual([id, 22, false]);
  await edit("rules/points.ts", "= =", "=");
  expect(await score()).toEqual([id, 122, false]);

  const grown = defineGame({ ...game, state: { round: field.uint(8) } });
  await edit("server.ts", JSON.stringify(game), JSON.stringify(grown));
  expect(await score()).toEqual([id, 222, true]);
  const { client } = await play({ game: grown });
  await client.ready();
  expect([client.state.round, client.entities.hero.size]).toEqual([0, 2]);
});

describe.concurrent("rask dev", () => {
  test("follows what CommonJS requires, and keeps all its ports", async (context) => {
    const args = ["--udp-port", 0, "--metrics-port", 0];
    const { rask, cwd, edit, save, shows, play } = await develop(context, {
      files: { "package.json": "{}" },
      args,
    });
    const { score } = await play();
    expect(await score()).toBe(1);
    await edit("rules/points.ts", "= 1", "= 5");
    expect(await score()).toBe(6);
    await writeFiles(cwd, { "more/new.ts": "const = 1;" });
    await save("server.ts", /^/, 'import "./more/new.ts";');
    await shows("new.ts:1");
    await edit("more/new.ts", "const", "const one");
    expect((await fetch(`${rask.metricsUrl}/health`)).status).toBe(200);
    expect((await (await fetch(`${rask.inspectorUrl}view`)).json()).room.name).toBe("r");
  });

  test("plays on past rules that throw, exit, hang, or import what is not there yet", async (context) => {
    const { cwd, save, edit, reloadedBy, shows, play } = await develop(context);
    const { score } = await play();
    await save("server.ts", /^/, 'throw new Error("Not yet.");');
    await shows("Error: Not yet.");
    await save("server.ts", /^.*/, "process.exit(3);");
    await shows("The rules' process has ended.");
    await save("server.ts", /^.*/, 'import "./rules/bonus.ts";');
    await shows("bonus.ts");
    expect(await score()).toBe(1);
    await reloadedBy(() => writeFiles(cwd, { "rules/bonus.ts": "" }));

    await save("server.ts", "game:", "tickRate: 0, game:");
    await shows("tickRate");
    await save(
      "server.ts",
      /^.*/,
      'process.stderr.write("Looping."); while (performance.now() < 40_000);',
    );
    await shows("Looping.");
    expect(await score()).toBe(2);
    await play({ room: "another" });
    await edit("server.ts", /^.*([^]*)tickRate: 0,/, "$1");
    expect(await score()).toBe(3);
  });

  test("a page that loads during a reload meets the new rules, over TLS too", async (context) => {
    const { certFile, keyFile, WebSocket } = loopbackCertificate(context);
    const args = ["--tls-cert", certFile, "--tls-key", keyFile];
    const { cwd, save, shows, play } = await develop(context, { args });
    const wider = defineGame({ ...game, entities: { hero: { score: field.uint(32) } } });
    const gate = `import { existsSync } from "node:fs"; console.error("Loading.");
      while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 10));`;
    await save(
      "server.ts",
      /[^]*/,
      (text) => gate + text.replace(JSON.stringify(game), JSON.stringify(wider)),
    );
    await shows("Loading.");
    const playing = play({ game: wider, WebSocket });
    await writeFiles(cwd, { go: "" });
    expect(await (await playing).score()).toBe(1);
  });

  test("sees a folder that comes back, and an asset that is mended", async (context) => {
    const files = { "assets/hero.png": png({ width: 2, height: 2 }) };
    const { cwd, edit, save, reloadedBy, shows, play } = await develop(context, {
      files,
      args: ["assets"],
    });
    const { score } = await play();
    await rm(join(cwd, "rules"), { recursive: true });
    await shows("Cannot find module");
    await reloadedBy(() => writeFiles(cwd, FILES));
    await edit("rules/points.ts", "= 1", "= 2");
    expect(await score()).toBe(2);

    await writeFiles(cwd, { "assets/hero.png": files["assets/hero.png"].subarray(0, 40) });
    await save("rules/points.ts", "= 2", "= 5");
    await shows(/hero\.png[^]*The game goes on/);
    await reloadedBy(() => writeFiles(cwd, files));
    expect(await score()).toBe(7);
  });

  test.for([
    [
      "an onRoom that never ends",
      "// more",
      "/**/ while (performance.now() < 40_000); /**/",
      "do not answer",
    ],
    [
      "a loadRoom that throws",
      "game:",
      "/**/ loadRoom() { typo }, /**/ game:",
      'The room "r" did not load.',
    ],
  ])("players wait out %s", async ([, from, to, fault], context) => {
    const { save, edit, shows, play } = await develop(context);
    const { client, score } = await play();
    await score();
    await save("server.ts", from, to);
    await shows(fault);
    await edit("server.ts", /\/\*\*\/.*\/\*\*\//, "");
    await context.expect.poll(() => client.status).toBe("connected");
    expect(await score()).toBe(2);
  });

  test("tells of an exception in every tick once, and then counts it", async (context) => {
    const files = {
      "server.ts": FILES["server.ts"].replace("// more", 'room.on("tick", () => typo);'),
    };
    const { rask, shows, play } = await develop(context, { files });
    await play();
    await shows("ReferenceError: typo is not defined (10 times)");
    expect(rask.stderr.match(/server\.ts:\d+/g)).toHaveLength(1);
  });

  test("waits for a save if the first rules do not compile", async (context) => {
    const files = { "rules/points.ts": "export const POINTS = ;" };
    const { rask, save, shows, play } = await develop(context, { files, listens: false });
    await shows("Waiting for a save.");
    await Promise.all([listening(rask), save("rules/points.ts", ";", "7")]);
    expect(await (await play()).score()).toBe(7);
  });

  test("warns of entities that each reload doubles, and outlives an uncaught exception", async (context) => {
    const { edit, shows, play } = await develop(context);
    const { score } = await play();
    await score();
    const more = 'room.spawn("coin"); setTimeout(() => { throw new Error("Late.") }, 500);';
    await edit("server.ts", "// more", more);
    await shows("if (!room.restored)");
    await shows("Nothing caught this");
    expect(await score()).toBe(2);
  });

  test.for([
    [
      "does not fit the new rules",
      "export default {",
      "export default { migrate() { throw new Error() },",
    ],
    ["cannot be saved", "// more", "room.data.when = () => {};"],
  ])("a room that %s starts afresh", async ([fault, from, to], context) => {
    const { edit, shows, play } = await develop(context);
    const { client, score } = await play();
    await score();
    await edit("server.ts", from, to);
    await edit("rules/points.ts", "= 1", "= 3");
    await shows(`A room ${fault}, so it starts afresh.`);
    await context.expect.poll(() => client.status).toBe("closed");
    expect(await (await play()).score()).toBe(3);
  });

  test("stops the version before first if the rules bind a port of their own", async (context) => {
    const { port, release } = await holdPort(context);
    await release();
    const listener = `import { once } from "node:events"; import { createServer } from "node:net";
      await once(createServer().listen(${port}, "127.0.0.1"), "listening");`;
    const files = { "server.ts": listener + FILES["server.ts"] };
    const { edit, play } = await develop(context, { files });
    const { score } = await play();
    await score();
    await edit("rules/points.ts", "= 1", "= 2");
    expect(await score()).toBe(3);
  });

  test.for(["SIGINT", "SIGKILL"])(
    "leaves no process or player behind after %s",
    async (signal, context) => {
      const { rask, play } = await develop(context);
      const { client } = await play();
      const closed = new Promise((resolve) => client.on("close", resolve));
      // It closes once every process that holds its output has ended.
      const ended = once(rask.child, "close");
      rask.child.kill(signal);
      expect(await ended).toEqual(signal === "SIGINT" ? [0, null] : [null, signal]);
      expect((await closed).code).toBe("ROOM_CLOSED");
    },
  );

  test("ends at once for what no save can mend", async (context) => {
    const { port } = await holdPort(context);
    for (const [args, fault] of [
      [["--game", "nothing.ts"], "there is no file nothing.ts"],
      [["nowhere", "--port", 0], "nowhere"],
      [["--port", port], "in use"],
      [["--port", 0, "--inspector-port", port], "Choose another --inspector-port"],
    ]) {
      const { status, stderr } = await runRask(context, ["dev", ...args]);
      expect([status, stderr]).toEqual([1, expect.stringContaining(fault)]);
    }
  });
});
