import { createCipheriv } from "node:crypto";
import { CATALOG } from "@rask/connection/internal-client";
import { decode } from "@rask/protocol-codec";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  state: { sentAtMs: field.uint(32) },
  events: { show: { name: field.string({ maxBytes: 99 }) } },
});
const linkOf = (kbitPerSecond) => ({ bytesPerSecond: 125 * kbitPerSecond, delayMs: 40 });
const upTo = (length) => Array.from({ length }, (_, index) => index);
const nameOf = (n) => `levels/world-${n % 50}/tiles/autumn-forest-${n}.bin`;

/** Bytes that do not compress, the same in every run. */
function noise(length) {
  const key = new Uint8Array(16);
  return createCipheriv("aes-128-ctr", key, key).update(new Uint8Array(length));
}

async function ticking(files = 0, bytes = noise(1)) {
  const onRoom = (room) => room.on("tick", () => (room.state.sentAtMs = test.clock.now()));
  const test = await virtualGame({ game, onRoom });
  for (const n of upTo(files)) test.resources.set(nameOf(n), bytes);

  /** The median age of the client's state until the promise has resolved. */
  async function medianAgeMs(client, promise) {
    const ages = [];
    let done = false;
    void promise.then(() => (done = true));
    await test.until(() => ages.push(test.clock.now() - client.state.sentAtMs) && done);
    return ages.sort((a, b) => a - b)[ages.length >> 1];
  }
  const after = (delayMs) => new Promise((resolve) => test.clock.schedule(delayMs, resolve));
  return { ...test, medianAgeMs, after };
}

const catalogBytes = (messages) =>
  messages
    .filter((bytes) => decode(bytes).extOpcode === CATALOG.extOpcode)
    .reduce((sum, { length }) => sum + length, 0);

test.for([
  { kbitPerSecond: 200, files: 1, outageMs: 0 },
  { kbitPerSecond: 1000, files: 1, outageMs: 0 },
  { kbitPerSecond: 1000, files: 1000, outageMs: 0 },
  { kbitPerSecond: 10_000, files: 1, outageMs: 2000 },
])(
  "$files files at $kbitPerSecond kbit/s, after an outage of $outageMs ms, leave state fresh",
  async ({ kbitPerSecond, files, outageMs }) => {
    const socket = linkOf(kbitPerSecond);
    const bytes = 15 * socket.bytesPerSecond;
    const { join, clock, advance, medianAgeMs, after } = await ticking(files, noise(bytes / files));
    const { client, network } = await join({ socket, load: [] });
    await advance(2000);
    const idleMs = await medianAgeMs(client, after(2000));

    const startMs = clock.now() + outageMs;
    if (outageMs > 0) network.websocket.set({ loss: 1 }, "incoming");
    clock.schedule(outageMs, () => network.websocket.set({ loss: 0 }, "incoming"));
    expect((await medianAgeMs(client, client.load("**"))) - idleMs).toBeLessThan(150);
    expect(15_000 / (clock.now() - startMs)).toBeGreaterThan(0.8);
  },
);

test("a download finds its pace again when the path gets longer", async () => {
  const socket = linkOf(2000);
  const { join, clock, until } = await ticking(1, noise(30 * socket.bytesPerSecond));
  const { client, network } = await join({ socket });
  clock.schedule(3000, () => network.websocket.set({ delayMs: 240 }, "incoming"));
  await until(client.loaded());
  expect(30_000 / clock.now()).toBeGreaterThan(0.8);
});

test("state does not wait for the manifest of 5,000 files, and a resume keeps it", async () => {
  const { join, resources, clock, until, medianAgeMs } = await ticking(5000);
  const { client, network, received } = await join({ socket: linkOf(200), load: [] });
  await until(() => client.state.sentAtMs > 0, { timeoutMs: 500 });
  let resumes = 0;
  client.on("reconnected", () => resumes++);
  clock.schedule(8000, () => network.websocket.cut());
  expect(await medianAgeMs(client, client.loaded())).toBeLessThan(57 + 150);
  expect([client.manifest.size, resumes]).toEqual([5000, 1]);
  expect(catalogBytes(received.splice(0))).toBeLessThan(5000 * 90);

  network.websocket.cut();
  resources.delete(nameOf(7));
  resources.set("new.bin", noise(2));
  await until(() => resumes === 2 && client.manifest.size === 5000 && received.length > 5);
  expect(await until(client.load("new.bin"))).toMatchObject({ name: "new.bin" });
  await expect(client.load(nameOf(7))).rejects.toMatchObject({ code: "UNKNOWN_RESOURCE" });
  expect(catalogBytes(received)).toBeLessThan(200);
});

test.for([1, 500])("an event can name the last of %d resources just set", async (count) => {
  const { join, resources, until } = await ticking();
  const { client, room } = await join({ socket: linkOf(200), load: [] });
  const shown = [];
  client.onEvent("show", async ({ name }) =>
    shown.push([client.manifest.size, (await client.load(name)).name]),
  );
  for (const n of upTo(count)) resources.set(nameOf(n), noise(1));
  room.broadcast("show", { name: nameOf(count - 1) });
  await until(() => shown.length > 0);
  expect(shown).toEqual([[count, nameOf(count - 1)]]);
});

test("a resource that is replaced and put back during its download still arrives", async () => {
  const { join, resources, advance, until } = await ticking(1, noise(100_000));
  const { client } = await join({ socket: linkOf(200) });
  await advance(1000);
  for (const n of upTo(200)) resources.set(`other-${n}`, noise(1));
  for (const length of [5, 100_000]) resources.set(nameOf(0), noise(length));
  await until(client.loaded());
  expect(Buffer.compare(client.resource(nameOf(0)).data, noise(100_000))).toBe(0);
});

test("after more changes than the server remembers, a resume gets the right manifest", async () => {
  const { join, resources, advance, until } = await ticking(3);
  const { client, network } = await join();
  await until(client.loaded());
  network.websocket.cut();
  resources.delete(nameOf(0));
  for (const n of upTo(2000)) resources.set(nameOf(1), noise(1 + (n % 2)));
  await advance(2000);
  const sizes = [...client.resources.values()].map(({ name, data }) => [name, data.length]);
  expect(Object.fromEntries(sizes)).toEqual({ [nameOf(1)]: 2, [nameOf(2)]: 1 });
});
