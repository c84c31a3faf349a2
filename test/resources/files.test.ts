import { resolveObjectURL } from "node:buffer";
import { readdirSync, readFileSync } from "node:fs";
import { join as joinPath, relative } from "node:path";
import { unpackCharacter } from "@rask/client";
import { expect, test } from "vitest";
import {
  folderOf,
  HERO,
  join as bytesOf,
  JPEG,
  json,
  png,
  settings,
  WAVE,
} from "../../packages/server/test/resources/folders.ts";
import { coded } from "../network/support.ts";
import { join, serve } from "../support/real-game.ts";
import { requireSamples } from "../support/requirements.ts";

const namesOf = (items) => [...items.values()].map(({ name }) => name).sort();

async function fetched(url) {
  const response = await fetch(url);
  return [response.headers.get("content-type"), new Uint8Array(await response.arrayBuffer())];
}

async function clientOf(context, files, options = {}) {
  const { url, server } = await serve(context, {
    resources: { folder: folderOf(files) },
    logger: { debug() {}, info() {}, warn() {}, error() {} },
  });
  const client = await join(context, url, options);
  await client.loaded();
  return { client, server };
}

test("a URL gives the file's own bytes, with its media type", async (context) => {
  const files = { ...HERO, "wave.json": json(WAVE), "photo.png": JPEG, "a.GLB": "x", notes: "x" };
  const animation = settings({ "wave.json": { character: "hero/hero.json" } });
  const { client } = await clientOf(context, { ...files, ...animation });
  const types = {
    ...{ "hero/hero.json": "application/json", "wave.json": "application/json" },
    ...{ "hero/hero.png": "image/png", "photo.png": "image/jpeg", "hero/hero.atlas": "text/plain" },
    ...{ "a.GLB": "model/gltf-binary", notes: "application/octet-stream" },
  };
  for (const [name, type] of Object.entries(types)) {
    expect(await fetched(client.resourceUrl(name))).toEqual([type, bytesOf(files[name])]);
  }
  expect(client.resourceJson("hero/hero.json").skeleton.spine).toBe("4.2.33");
});

test("a URL lasts until its file is replaced or removed, or the client closes", async (context) => {
  const { client, server } = await clientOf(context, { a: "1", b: "1", c: "1" });
  const urls = ["a", "b", "c"].map((name) => client.resourceUrl(name));
  const alive = () => urls.map((url) => !!resolveObjectURL(url));
  expect(client.resourceUrl("a")).toBe(urls[0]);
  server.resources.set("a", bytesOf("2"));
  server.resources.delete("b");
  await expect.poll(alive).toEqual([false, false, true]);
  expect(client.resourceText("a")).toBe("2");
  await client.close();
  expect(alive()).toEqual([false, false, false]);
});

test("a path is understood as files and loaders write it", async (context) => {
  const { client } = await clientOf(context, { "art/é 1.png": png(), "50%25#1.txt": "x" });
  const url = client.resourceUrl("art/é 1.png");
  const paths = ["./art/é 1.png", "/art//é 1.png", "maps/../art/é 1.png?v=2", "art\\e\u0301 1.png"];
  for (const path of [...paths, "art/%C3%A9%201.png", url]) {
    expect(client.resourceUrl(path)).toBe(url);
  }
  expect(client.resourceText("50%25#1.txt")).toBe("x");
  expect(() => client.resourceUrl("../art/é 1.png")).toThrow(coded("UNKNOWN_RESOURCE"));
});

test("text reads alike however it was saved, and what is no text or JSON says so", async (context) => {
  const text = '{ "name": "Zoë" }\r\n';
  const { client } = await clientOf(context, {
    ...{ "bom.json": `\ufeff${text}`, "wide.json": Buffer.from(`\ufeff${text}`, "utf16le") },
    ...{ "latin.txt": Buffer.from(text, "latin1"), "cut.json": "{" },
  });
  for (const name of ["bom.json", "wide.json"]) {
    expect([client.resourceText(name), client.resourceJson(name)]).toEqual([text, { name: "Zoë" }]);
  }
  expect(() => client.resourceText("latin.txt")).toThrow(coded("RESOURCE_UNREADABLE", "UTF-8"));
  expect(() => client.resourceJson("cut.json")).toThrow(coded("RESOURCE_UNREADABLE", "cut.json"));
});

const MENU = ["menu/a.txt", "menu/deep/b.ogg", "menu.txt", "a[1].txt", "a1.txt", "c (2).ogg"];

test.for([
  [["menu/**"], ["menu/a.txt", "menu/deep/b.ogg"]],
  [["menu/*"], ["menu/a.txt"]],
  [["**/*.ogg"], ["c (2).ogg", "menu/deep/b.ogg"]],
  [["./{menu,a?}.txt"], ["a1.txt", "menu.txt"]],
  [
    ["a[0-9].txt", "c (2).*"],
    ["a1.txt", "c (2).ogg"],
  ],
  [["a[1].txt"], ["a[1].txt"]],
  [["hero/*.json"], Object.keys(HERO).sort()],
])("load: %j", async ([load, expected], context) => {
  const files = Object.fromEntries(MENU.map((name) => [name, name]));
  const { client } = await clientOf(context, { ...files, ...HERO }, { load });
  expect(namesOf(client.resources)).toEqual(expected);
});

test("a glob that is loaded later also takes what is added after it", async (context) => {
  const { client, server } = await clientOf(
    context,
    { "2/a": "a", "2/b": "b", c: "c" },
    { load: [] },
  );
  expect(await client.load("2/**")).toMatchObject({ name: "2/a" });
  for (const name of ["d", "2/e"]) server.resources.set(name, bytesOf("x"));
  await expect.poll(() => namesOf(client.resources)).toEqual(["2/a", "2/b", "2/e"]);
});

test("a missing name's error says why it is missing", async (context) => {
  const files = {
    "art/Hero.png": png(),
    "big.txt": "x".repeat(200),
    "later.txt": "x",
    ".env": "x",
  };
  const { client } = await clientOf(context, files, { load: [], maxResourceBytes: 100 });
  const why = (name) => expect(() => client.resourceUrl(name));
  why("art/hero.png").toThrow(coded("UNKNOWN_RESOURCE", 'Did you mean "art/Hero.png"?'));
  why("assets/art/Hero.png").toThrow('Did you mean "art/Hero.png"?');
  why("villain.png").toThrow("not in the server's folder, or the server ignores it");
  why(".env").toThrow("Hidden files");
  await expect(client.load("art")).rejects.toThrow('write "art/**"');
  await expect(client.load("*.ogg")).rejects.toEqual(coded("UNKNOWN_RESOURCE", "*.ogg"));
  why("later.txt").toThrow(coded("RESOURCE_NOT_LOADED", '"load"'));
  const loading = client.load("later.txt");
  why("later.txt").toThrow(coded("RESOURCE_NOT_LOADED", "not arrived yet"));
  await loading;
  await client.load("big.txt").catch(() => {});
  why("big.txt").toThrow(coded("RESOURCE_TOO_LARGE"));
});

test("a file that the string form skipped is explained as such", async (context) => {
  const logger = { debug() {}, info() {}, warn() {}, error() {} };
  const { url } = await serve(context, { resources: folderOf({ "map.json": "{}" }), logger });
  const client = await join(context, url);
  await expect(client.load("map.json")).rejects.toThrow("resources: { folder }, or --all");
});

test.for(["models", "ogg", "phaser-platformer", "pixi-sheets", "spine-export", "webp-tiled"])(
  "a client holds every file of the public folder %s",
  async (sample, context) => {
    const folder = requireSamples(context, `assets/folders/${sample}`);
    const warned = [];
    const logger = { debug() {}, info() {}, warn: ({ file }) => warned.push(file), error() {} };
    const { url } = await serve(context, { resources: { folder }, logger });
    const client = await join(context, url);
    await client.loaded();

    const names = readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(folder, joinPath(entry.parentPath, entry.name)));
    expect(namesOf(client.resources)).toEqual(names.sort());
    for (const name of names) {
      const [, bytes] = await fetched(client.resourceUrl(name));
      expect(readFileSync(joinPath(folder, name)).equals(bytes), name).toBe(true);
    }
    expect(warned).toEqual(names.filter((name) => name.endsWith(".skel")));
    if (sample !== "spine-export") return;
    for (const name of ["spineboy-ess.json", "spineboy-pro.json"]) {
      expect([...(await unpackCharacter(client, name)).pages.keys()]).toEqual(["spineboy.png"]);
    }
  },
);

test("a glob that matches nothing yet is reported once, and takes what comes later", async (context) => {
  const { url, server } = await serve(context);
  const client = await join(context, url, { load: ["avatars/**"] });
  await expect(client.loaded()).rejects.toEqual(coded("UNKNOWN_RESOURCE", "avatars/**"));
  await client.loaded();
  server.resources.set("avatars/ada.png", png());
  await expect.poll(() => namesOf(client.resources)).toEqual(["avatars/ada.png"]);
});

test("a client that loads everything does not miss what the server has deleted", async (context) => {
  const { client, server } = await clientOf(context, { a: "a" });
  await client.load("a");
  server.resources.delete("a");
  await expect.poll(() => client.manifest.size).toBe(0);
  await client.loaded();
});
