import { deflateSync } from "node:zlib";
import { unpackCharacter } from "@rask/client";
import { createRandom } from "@rask/netsim";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  folderOf,
  HERO,
  join as bytesOf,
  json,
  png,
  skeleton,
} from "../../packages/server/test/resources/folders.ts";
import { coded } from "../network/support.ts";
import { join, serve } from "../support/real-game.ts";
import { requireSamples } from "../support/requirements.ts";

const zlibSpy = vi.hoisted(() => ({ lengths: [], forged: undefined }));
vi.mock("node:zlib", async (original) => {
  const zlib = await original();
  function deflate(data, options, done) {
    zlibSpy.lengths.push(data.length);
    if (zlibSpy.forged) done(null, zlibSpy.forged);
    else zlib.deflate(data, options, done);
  }
  return { ...zlib, deflate };
});

const random = createRandom(1);
const noise = (length) => Uint8Array.from({ length }, () => random() * 256);
const MAP = json({ data: Array.from({ length: 30_000 }, () => Math.floor(random() ** 8 * 20)) });

/** The bytes that the server sends for one client to load everything. */
async function costOfVisit(context, { url, server }, options = {}) {
  const before = server.stats().bytesSent;
  const client = await join(context, url, options);
  await client.loaded();
  await client.close();
  return { client, bytes: server.stats().bytesSent - before };
}

test("what compresses travels compressed, and is compressed once for all clients", async (context) => {
  const files = { "map.json": MAP, "noise.bin": noise(200_000) };
  const game = await serve(context, { resources: { folder: folderOf(files) } });
  for (let visit = 0; visit < 3; visit++) {
    const { client, bytes } = await costOfVisit(context, game);
    expect(bytes - 200_000).toBeLessThan(MAP.length / 5);
    expect(Buffer.compare(client.resource("map.json").data, MAP)).toBe(0);
  }
  expect(zlibSpy.lengths.filter((length) => length >= 200_000)).toEqual([MAP.length]);
});

test("a platform without DecompressionStream gets it plain", async (context) => {
  const game = await serve(context, { resources: { folder: folderOf({ "map.json": MAP }) } });
  const described = Object.getOwnPropertyDescriptor(globalThis, "DecompressionStream");
  onTestFinished(() => void Object.defineProperty(globalThis, "DecompressionStream", described));
  delete globalThis.DecompressionStream;
  expect((await costOfVisit(context, game)).bytes).toBeGreaterThan(MAP.length);
});

test("a public Tiled map takes under a fifth of its size", async (context) => {
  const folder = requireSamples(context, "assets/folders/webp-tiled");
  const game = await serve(context, { resources: { folder } });
  const name = "tilemaps/platformer.json";
  const { client, bytes } = await costOfVisit(context, game, { load: [name] });
  expect(bytes).toBeLessThan(client.resource(name).data.length / 5);
});

test.for([
  ["far past its size", deflateSync(new Uint8Array(50_000_000))],
  ["short of its size", deflateSync(MAP.subarray(1))],
  ["to nothing", noise(500)],
])("a resource that unpacks %s is not handed over", async ([, forged], context) => {
  const { url } = await serve(context, { resources: { folder: folderOf({ "map.json": MAP }) } });
  zlibSpy.forged = forged;
  onTestFinished(() => (zlibSpy.forged = undefined));
  const client = await join(context, url);
  await expect(client.loaded()).rejects.toEqual(coded("RESOURCE_DAMAGED", "map.json"));
  expect([client.resources.size, client.status]).toEqual([0, "connected"]);
});

const PAGE = bytesOf(png(), noise(100_000));
const TWINS = { ...HERO, "hero/hero.png": PAGE, "hero/hero-pro.json": skeleton({ events: {} }) };

test("a page travels once, however many characters hold it, and is cached once", async (context) => {
  const game = await serve(context, { resources: { folder: folderOf(TWINS) } });
  const cache = new Map();
  const { client, bytes } = await costOfVisit(context, game, { cache });
  expect(bytes).toBeLessThan(1.1 * PAGE.length);
  for (const name of ["hero/hero.json", "hero/hero-pro.json"]) {
    expect(Buffer.compare(client.resource(name).data, game.server.resources.get(name).data)).toBe(
      0,
    );
  }
  expect([...cache.values()].filter(({ length }) => length >= PAGE.length)).toHaveLength(1);
  expect((await costOfVisit(context, game, { cache })).bytes).toBeLessThan(1000);
});

test.for(["set", "delete"])(
  "a character comes whole after its page's %s",
  async (change, context) => {
    const { url, server } = await serve(context, { resources: { folder: folderOf(TWINS) } });
    server.resources[change]("hero/hero.png", png({ width: 5 }));
    const client = await join(context, url, { load: [] });
    expect(Buffer.compare((await unpackCharacter(client, "hero/hero.json")).texture, PAGE)).toBe(0);
  },
);

test("where its parts are not served, a character travels whole and once", async (context) => {
  const game = await serve(context, { resources: folderOf(HERO) });
  const cache = new Map();
  await costOfVisit(context, game, { cache });
  expect(cache.size).toBe(game.server.resources.size);
});
