// Runs the recipes of docs/engines.md in Chromium, and looks at what each engine has drawn.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { folderOf } from "../../packages/server/test/resources/folders.ts";
import { launchChromium } from "../support/chromium.ts";
import { serve } from "../support/real-game.ts";
import { COLORS, FILES } from "./small-files.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const manual = readFileSync(here("../../docs/engines.md"), "utf8");
const recipe = (title) =>
  new RegExp(`^## ${title}\\n.*?^\`\`\`js.*?\\n(.*?)^\`\`\``, "ms").exec(manual)[1];

/** Runs a program that ends by setting `window.result` when it has drawn its 64 by 32 canvas. */
async function draw(context, program, options = {}) {
  const { url } = await serve(context, { resources: { folder: folderOf(FILES) } });
  const contents = `import { connect } from "@rask/client";
    const client = await connect("${url}", ${JSON.stringify(options)});
    ${program}`;
  const [browser, { outputFiles }] = await Promise.all([
    launchChromium(context, ["--enable-unsafe-swiftshader"]),
    build({
      stdin: { contents, resolveDir: here(".") },
      tsconfig: here("../../tsconfig.base.json"),
      bundle: true,
      format: "esm",
      write: false,
    }),
  ]);
  const asked = [];
  const site = createServer(({ url: path }, response) => {
    asked.push(path);
    const isScript = path === "/game/main.js";
    response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
    const html = '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>';
    response.end(isScript ? outputFiles[0].contents : html);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => site.close().closeAllConnections());

  const page = await browser.newPage();
  const logged = [];
  page.on("console", (line) => line.type() === "error" && logged.push(line.text()));
  const crashed = new Promise((_, reject) => page.on("pageerror", reject));
  await page.goto(`http://127.0.0.1:${site.address().port}/game/`);
  const result = await Promise.race([crashed, page.waitForFunction(() => window.result)]);
  const shot = await page.locator("canvas").screenshot();
  const colors = await page.evaluate(
    async (bytes) => {
      const canvas = new OffscreenCanvas(64, 32).getContext("2d");
      canvas.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return [16, 48].map((x) => [...canvas.getImageData(x, 16, 1, 1).data.slice(0, 3)]);
    },
    [...shot],
  );
  expect(asked).toEqual(["/game/", "/game/main.js"]);
  return { colors, logged, result: await result.jsonValue() };
}

test.for(["phaser", "phaser3"])("%s draws a map's tileset and an atlas", async (name, context) => {
  const program = `import * as Phaser from "${name}";
    ${recipe("Phaser")}
    const failed = [];
    class Checked extends Level {
      preload() {
        super.preload();
        this.load.image("villain", "villain.png").on("loaderror", ({ key }) => failed.push(key));
      }
      create() {
        super.create();
        this.load.tilemapTiledJSON("cave", "maps/cave.json?v=2").once("complete", () => this.done());
        this.load.start();
      }
      done() {
        failed.push(this.textures.exists("sheets/heroes.png"));
        this.game.events.once("postrender", () => (window.result = failed));
      }
    }
    new Phaser.Game({ width: 64, height: 32, scene: Checked });`;
  expect(await draw(context, program, { load: [] })).toEqual({
    colors: [COLORS.tile, COLORS.knight],
    logged: [expect.stringContaining('no resource "villain.png"')],
    result: ["villain", true],
  });
});

test("PixiJS draws a sheet's image and a font's page", async (context) => {
  const program = `import { Application, Assets, BitmapText, Sprite } from "pixi.js";
    const app = new Application();
    await app.init({ width: 64, height: 32, preference: "webgl" });
    document.body.append(app.canvas);
    ${recipe("PixiJS 8")}
    app.render();
    routePixiAssets(client, Assets);
    const { width } = await Assets.load("sheets/large@2x.png");
    // Only the name of this font matters, and its bytes are none.
    FontFace.prototype.load = async () => {};
    const { family } = await Assets.load("fonts/big-title.ttf");
    window.result = [width, family.replaceAll('"', ""), await Assets.load("villain.png").catch(String)];`;
  expect(await draw(context, program, { load: [] })).toEqual({
    colors: [COLORS.knight, COLORS.letter],
    logged: [],
    result: [16, "Big Title", expect.stringContaining('no resource "villain.png"')],
  });
});

test("Three.js draws a model's textures, from beside it and from inside it", async (context) => {
  const program = `import { LoadingManager, OrthographicCamera, Scene, WebGLRenderer } from "three";
    import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
    const scene = new Scene();
    ${recipe("Three.js")}
    const renderer = new WebGLRenderer();
    renderer.setSize(64, 32);
    document.body.append(renderer.domElement);
    renderer.render(scene, new OrthographicCamera(0, 64, 32, 0, -1, 1));
    window.result = true;`;
  expect(await draw(context, program)).toMatchObject({
    colors: [COLORS.crate, COLORS.lid],
    logged: [],
  });
});
