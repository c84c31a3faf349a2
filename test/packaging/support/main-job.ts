// What must work however Rask was installed. `scope` is "@rask" for tarballs and "rask" from git.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { build as esbuild } from "esbuild";
import { build as vite } from "vite";
import { expect, test } from "vitest";
import { publicPackages, readManifest, root } from "../../../scripts/public-packages.mjs";
import { launchChromium } from "../../support/chromium.ts";
import { run, start } from "./commands.ts";
import { ASSETS, workFolder } from "./projects.ts";

export const PLAY = { "play.cjs": readFileSync(new URL("play.cjs", import.meta.url)) };
export const SEEN = {
  state: { x: 1.5, y: -2, status: 3 },
  resources: Object.fromEntries(Object.entries(ASSETS).map(([name, data]) => [name, [...data]])),
};
export const TSC = ["node", join(root, "node_modules/typescript/bin/tsc")];

// These flags keep npx from fetching a package named `rask` if ours is missing.
const RASK = ["npx", "--no", "--offline", "--", "rask"];
const LOADERS = { import: ["main.mjs", "await import"], require: ["main.cjs", "require"] };

const BUNDLERS = {
  async esbuild(folder) {
    const { outputFiles, metafile } = await esbuild({
      ...{ absWorkingDir: folder, entryPoints: ["page.js"], format: "esm" },
      ...{ bundle: true, minify: true, write: false, metafile: true },
    });
    return { code: outputFiles[0].text, modules: Object.keys(metafile.inputs) };
  },
  async Vite(folder) {
    const build = { write: false, rolldownOptions: { input: join(folder, "page.js") } };
    const { output } = await vite({ root: folder, configFile: false, logLevel: "warn", build });
    return { code: output[0].code, modules: output[0].moduleIds };
  },
};

async function listening(context, folder, command) {
  const server = start(folder, command);
  context.onTestFinished(server.stop);
  await expect.poll(() => server.stdout + server.stderr).toMatch(/ws:\/\/\S+\n/);
  return /ws:\/\/\S+/.exec(server.stdout)[0];
}

export function testMainJob(scope, project) {
  const specifiers = publicPackages()
    .flatMap((found) => found.specifiers)
    .filter((name) => !name.includes("/internal-"))
    .map((name) => name.replace("@rask", scope));

  test.for(Object.keys(LOADERS))("the main job runs by %s", async (loader, context) => {
    const [file, load] = LOADERS[loader];
    const parts = ["server", "client", "webrtc/server", "webrtc/client"];
    const program = `(${load}("./play.cjs")).serveAndPlay(
      ${parts.map((part) => `${load}("${scope}/${part}")`)});`;
    const folder = await workFolder(context, project(), { ...PLAY, [file]: program });
    expect(JSON.parse(await run(folder, ["node", file]))).toEqual({
      ...SEEN,
      afterClose: "UNREACHABLE",
      isRaskError: true,
    });
  });

  test("import and require give each package's same names", async (context) => {
    const folder = await workFolder(context, project());
    const [imported, required] = await Promise.all(
      Object.values(LOADERS).map(async ([file, load]) => {
        const names = specifiers.map((name) => `"${name}": Object.keys(${load}("${name}")).sort()`);
        const type = file.endsWith(".mjs") ? "module" : "commonjs";
        const program = `console.log(JSON.stringify({ ${names} }))`;
        return JSON.parse(await run(folder, ["node", `--input-type=${type}`, "-e", program]));
      }),
    );
    expect(required).toEqual(imported);
    expect(imported[`${scope}/server`]).toContain("createServer");
  });

  test("`npx rask serve` serves a folder and a game's module", async (context) => {
    const folder = await workFolder(context, project(), {
      ...PLAY,
      "game.js": `import { defineGame, field } from "${scope}/replication";
        export const game = defineGame({ state: { score: field.uint(8) } });
        export default { game };`,
      "main.js": `import { connect } from "${scope}/client";
        import { game } from "./game.js";
        import { play } from "./play.cjs";
        console.log(JSON.stringify(await play(connect, process.argv[2], { game })));`,
    });
    const flags = ["--port", "0", "--game", "game.js"];
    const url = await listening(context, folder, [...RASK, "serve", "assets", ...flags]);
    expect(JSON.parse(await run(folder, ["node", "main.js", url]))).toEqual(SEEN);

    const owner = join(project(), "node_modules", scope === "rask" ? "rask" : "@rask/cli");
    expect(await run(folder, [...RASK, "--version"])).toBe(`${readManifest(owner).version}\n`);
    await run(folder, [
      ...RASK,
      "loadtest",
      url,
      "--clients",
      "2",
      "--seconds",
      "1",
      ...flags.slice(2),
    ]);
  });

  test.for(Object.keys(BUNDLERS))(
    "a bundle by %s holds nothing of Node, and plays in Chromium",
    async (bundler, context) => {
      const folder = await workFolder(context, project(), {
        ...PLAY,
        "page.js": `import { connect } from "${scope}/client";
          import { webrtc } from "${scope}/webrtc/client";
          import { play } from "./play.cjs";
          globalThis.play = (url) => play(connect, url, { datagrams: webrtc() });`,
        "server.js": `import { createServer } from "${scope}/server";
          import { webrtc } from "${scope}/webrtc/server";
          const datagrams = webrtc({ host: "127.0.0.1" });
          console.log((await createServer({ resources: "assets", datagrams }).listen()).url);`,
      });
      const { code, modules } = await BUNDLERS[bundler](folder);
      const foreign = /node_modules\/(?!@?rask\/)|browser-external|^node:/;
      expect(modules.filter((path) => foreign.test(path))).toEqual([]);
      expect(code.match(/\bBuffer\b|["'`]node:|node-datachannel|\bprocess\./g)).toBeNull();

      const url = await listening(context, folder, ["node", "server.js"]);
      const site = createServer((_, response) => response.end("<!doctype html>"));
      await once(site.listen(0, "127.0.0.1"), "listening");
      context.onTestFinished(() => void site.close());
      const page = await (await launchChromium(context)).newPage();
      await page.goto(`http://127.0.0.1:${site.address().port}/`);
      await page.addScriptTag({ content: code, type: "module" });
      await page.waitForFunction("globalThis.play");
      expect(await page.evaluate((url) => globalThis.play(url), url)).toEqual(SEEN);
    },
  );

  const forBrowsers = specifiers.filter((name) => !/(server|redis|testing)$/.test(name));
  test.for([
    ["node16", specifiers, ["mts", "cts"], { module: "node16", lib: ["es2022"], types: ["node"] }],
    ["bundler", specifiers, ["ts"], { module: "preserve", types: ["node"] }],
    ["bundler, without Node's types", forBrowsers, ["ts"], { module: "preserve", types: [] }],
  ])("the types hold under %s", async ([, names, endings, options], context) => {
    const program = `${names.map((name, n) => `export * as p${n} from "${name}";`).join("\n")}
      import { connect } from "${scope}/client";
      import { defineGame, field } from "${scope}/replication";
      const game = defineGame({ events: { chat: { text: field.string({ maxBytes: 9 }) } } });
      connect("", { game }).then((client) => {
        client.send("chat", { text: "hi" });
        // @ts-expect-error The game's types must reach the client.
        client.send("chat", { text: 1 });
      });`;
    const compilerOptions = { strict: true, noEmit: true, target: "es2022", ...options };
    const folder = await workFolder(context, project(), {
      ...Object.fromEntries(endings.map((ending) => [`main.${ending}`, program])),
      "tsconfig.json": JSON.stringify({ compilerOptions }),
    });
    expect(await run(folder, TSC, { timeoutMs: 120_000 })).toBe("");
  });
}
