import { createHash, randomBytes } from "node:crypto";
import { unpackCharacter } from "@rask/client";
import { PIECE } from "@rask/connection/internal-client";
import * as codec from "@rask/protocol-codec";
import { expect, test } from "vitest";
import {
  folderOf,
  HERO,
  mp3,
  png,
  settings,
  write,
} from "../../packages/server/test/resources/folders.ts";
import { coded, startTcpRelay } from "../network/support.ts";
import { join, plainClient, serve } from "../support/real-game.ts";

const FILES = {
  ...HERO,
  "grüne wiese.png": png({ width: 3 }),
  "jump.mp3": mp3(),
  "level.txt": "####",
  ...settings({ "level.txt": { type: "file" } }),
};
const same = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)) === 0;
const namesOf = (items) => [...items.values()].map(({ name }) => name).sort();

/** A codec that shows each piece to `touch` before the client reads it. */
const watching = (touch) => ({
  ...codec,
  decode(bytes) {
    const message = codec.decode(bytes);
    if (message.extOpcode === PIECE.extOpcode) touch(message.payload);
    return message;
  },
});

test("the manifest lists everything, and a client loads only what it names", async (context) => {
  const { url, server } = await serve(context, { resources: folderOf(FILES) });
  const client = await join(context, url, { load: ["jump.mp3"] });
  await client.loaded();
  expect(namesOf(client.manifest)).toEqual([
    "grüne wiese.png",
    "hero/hero.json",
    "hero/hero_2.png",
    "jump.mp3",
    "level.txt",
  ]);
  const { id, type, size, hash } = client.manifest.get(server.resources.get("level.txt").id);
  expect([type, size]).toEqual([257, 4]);
  expect(same(hash, createHash("sha256").update("####").digest())).toBe(true);
  expect(namesOf(client.resources)).toEqual(["jump.mp3"]);

  expect(await client.load("level.txt")).toMatchObject({ id, type, name: "level.txt" });
  const meadow = await client.load("grüne wiese.png".normalize("NFD"));
  expect(same(meadow.data, FILES["grüne wiese.png"])).toBe(true);
  await expect(client.load("nothing.png")).rejects.toEqual(coded("UNKNOWN_RESOURCE", "nothing"));
});

test("a character is unpacked with all its pages", async (context) => {
  const { url } = await serve(context, { resources: folderOf(FILES) });
  const client = await join(context, url, { load: [] });
  const { atlas, animation, pages } = await unpackCharacter(client, "hero/hero.json");
  expect(same(atlas, HERO["hero/hero.atlas"]) && same(animation, HERO["hero/hero.json"])).toBe(
    true,
  );
  expect([...pages]).toEqual(
    ["hero.png", "hero_2.png"].map((name) => [name, HERO[`hero/${name}`]]),
  );
});

test("a download goes on where it stopped, and its progress only grows", async (context) => {
  const { port, server } = await serve(context);
  const { data } = server.resources.set("big.bin", randomBytes(2_000_000));
  const relay = await startTcpRelay(context, port);
  let pieces = 0;
  let pieceBytes = 0;
  const cutting = watching(({ length }) => {
    pieceBytes += length;
    if (++pieces === 30) relay.cut();
  });
  const client = await join(context, relay.url, { codec: cutting });
  const progress = [];
  let resumes = 0;
  client.on("progress", (report) => progress.push(report));
  client.on("reconnected", () => resumes++);
  await client.loaded();

  expect([resumes, same(client.resource("big.bin").data, data)]).toEqual([1, true]);
  expect(pieceBytes).toBeLessThan(1.01 * data.length);
  expect(progress.at(-1)).toEqual({ loadedBytes: data.length, totalBytes: data.length });
  expect(progress).toEqual(progress.toSorted((a, b) => a.loadedBytes - b.loadedBytes));
  expect(progress.length).toBeGreaterThan(30);
});

test.for([1, Infinity])(
  "after %d damaged pieces, no damage is handed over",
  async (times, context) => {
    const { url, server } = await serve(context);
    const { data } = server.resources.set("big.bin", randomBytes(100_000));
    const cache = new Map();
    let left = times;
    const damaging = watching((payload) => left-- > 0 && (payload[payload.length - 1] ^= 1));
    const client = await join(context, url, { codec: damaging, cache });
    const handed = [];
    client.on("resource", (resource) => handed.push(same(resource.data, data)));
    if (times === 1) await client.loaded();
    else await expect(client.loaded()).rejects.toEqual(coded("RESOURCE_DAMAGED", "big.bin"));
    expect(handed).toEqual(times === 1 ? [true] : []);
    expect([cache.size, client.status]).toEqual([handed.length, "connected"]);
  },
);

test("what game code adds, replaces and deletes reaches the players", async (context) => {
  const { url, server } = await serve(context);
  const [client, plain] = [await join(context, url), await plainClient(context, url)];
  for (const width of [1, 2]) {
    server.resources.set("flag.png", png({ width }));
    await expect.poll(() => client.resource("flag.png")?.data).toEqual(png({ width }));
    await expect.poll(() => plain.resources.length).toBe(width);
  }
  server.resources.delete("flag.png");
  await expect.poll(() => client.manifest.size + client.resources.size).toBe(0);
});

test.for(["bytes", "type"])(
  "a change of its %s does not strand a download",
  async (part, context) => {
    const { url, server } = await serve(context);
    const old = Buffer.concat([png(), randomBytes(1_000_000)]);
    const bytes = part === "bytes" ? randomBytes(300_000) : old;
    server.resources.set("big.png", old);
    let pieces = 0;
    const change = () => ++pieces === 2 && server.resources.set("big.png", bytes, { type: "file" });
    const client = await join(context, url, { codec: watching(change) });
    await client.loaded();
    expect(same(client.resource("big.png").data, bytes)).toBe(true);
  },
);

test("a saved file reaches the players, and a broken one does not", async (context) => {
  const resources = folderOf({ "flag.png": png() });
  const errors = [];
  const onError = (error) => errors.push(error.message);
  const { url } = await serve(context, { resources, watchResources: true, onError });
  const client = await join(context, url);
  const versions = [];
  client.on("resource", ({ data }) => versions.push(data));
  await client.loaded();
  write(resources, { "flag.png": png().subarray(0, 30) });
  await expect.poll(() => errors.join()).toContain("flag.png");
  write(resources, { "flag.png": png({ width: 9 }) });
  await expect.poll(() => versions).toEqual([png(), png({ width: 9 })]);
});

test("a plain client gets each texture, character and sound once, before any state", async (context) => {
  const { url, server } = await serve(context, { resources: folderOf(FILES) });
  server.resources.set("big.png", Buffer.concat([png(), randomBytes(3_000_000)]));
  const other = await join(context, url, { load: [] });
  other.setState({ x: 1, y: 2, status: 3 });
  const plain = await plainClient(context, url);
  await expect.poll(() => plain.states).toEqual([[1, 2, 3]]);

  const offered = [...server.resources].filter(({ type }) => type < 256);
  expect(plain.messages.map((bytes) => bytes[0])).toEqual([10, 10, 10, 10, 10, 11]);
  for (const { id, type, data } of offered) {
    const got = plain.resources.find((each) => each.id === id);
    expect([got.type, same(got.data, data)]).toEqual([type, true]);
  }
});
