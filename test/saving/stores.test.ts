// One suite for both stores.
import { readdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { redisStore } from "@rask/redis";
import { createServer, folderStore } from "@rask/server";
import { describe, expect, test, vi } from "vitest";
import { startRedis } from "../support/redis.ts";
import { PLACES, tempFolder } from "./support.ts";

const DAY = 86_400_000;
const bytes = (text) => Buffer.from(text);
const textOf = (save) => save && Buffer.from(save).toString();

async function opened(context, newStore, options) {
  const store = newStore(options);
  await store.open();
  context.onTestFinished(() => store.close());
  return store;
}

describe.for(Object.keys(PLACES))("%s", (kind) => {
  async function twoServers(context) {
    const newStore = await PLACES[kind](context);
    return [await opened(context, newStore), await opened(context, newStore), newStore];
  }

  test("gives back the last bytes of each name, whatever the name", async (context) => {
    const [a, b] = await twoServers(context);
    const names = [
      "r",
      "R",
      "../r",
      "a/b",
      "a%2Fb",
      "a\\b",
      "CON",
      "{r}*",
      "é",
      "日本",
      "🦊".repeat(64),
      "r.",
      "rask-servers",
    ];
    const everyByte = Uint8Array.from({ length: 256 }, (_, at) => at);
    for (const name of names) {
      expect(await a.take(name, false)).toBeUndefined();
      expect(await a.write(name, everyByte, DAY)).toBe(true);
      expect(Uint8Array.from(await a.take(name, false))).toEqual(everyByte);
      await a.write(name, bytes(`..${name}`).subarray(2), Infinity);
      await a.release(name);
    }
    for (const name of names) expect(textOf(await b.take(name, false))).toBe(name);
  });

  test("only the holder of a lease writes, releases or removes", async (context) => {
    const [a, b] = await twoServers(context);
    await a.write("r", bytes("of a"), DAY);
    expect([await b.take("r", false), await b.write("r", bytes("of b"), DAY)]).toEqual([
      false,
      false,
    ]);
    await b.release("r");
    await b.remove("r");
    expect(await b.take("r", false)).toBe(false);

    expect(textOf(await b.take("r", true))).toBe("of a");
    await b.write("r", bytes("of b"), DAY);
    expect(await a.write("r", bytes("late"), DAY)).toBe(false);
    await a.remove("r");
    await b.release("r");
    expect([
      await a.write("r", bytes("late"), DAY),
      await b.write("r", bytes("late"), DAY),
    ]).toEqual([false, false]);
    expect(textOf(await a.take("r", false))).toBe("of b");
    await a.remove("r");
    expect(await b.take("r", false)).toBeUndefined();
    expect(await b.write("r", bytes("anew"), DAY)).toBe(true);
  });

  test("of servers that race for a room, one gets it", async (context) => {
    const [a, b, newStore] = await twoServers(context);
    const stores = [a, b, await opened(context, newStore)];
    for (let round = 0; round < 20; round++) {
      const wrote = await Promise.all(
        stores.map((store) => store.write(`r${round}`, bytes("x"), DAY)),
      );
      expect(wrote.filter(Boolean)).toHaveLength(1);
      await stores[wrote.indexOf(true)].release(`r${round}`);
      const took = await Promise.all(stores.map((store) => store.take(`r${round}`, false)));
      expect(took.filter(Boolean)).toHaveLength(1);
    }
  });

  test("a lease ends with its server's close, or its silence", async (context) => {
    const [a, b, newStore] = await twoServers(context);
    await a.write("closed", bytes("x"), DAY);
    await a.close();
    expect(textOf(await b.take("closed", false))).toBe("x");

    vi.useFakeTimers({ toFake: ["setInterval"] });
    const silent = await opened(context, newStore, { leaseMs: 300 }).finally(vi.useRealTimers);
    const [alive, taker] = [
      await opened(context, newStore, { leaseMs: 2000 }),
      await opened(context, newStore, { leaseMs: 2000 }),
    ];
    await silent.write("silent", bytes("y"), DAY);
    await alive.write("alive", bytes("z"), DAY);
    await expect
      .poll(async () => textOf(await taker.take("silent", false)), { timeout: 10_000 })
      .toBe("y");
    expect([
      await taker.take("alive", false),
      await silent.write("silent", bytes("late"), DAY),
    ]).toEqual([false, false]);
  });

  test("a save expires unless it is to be kept", async (context) => {
    const [a, b] = await twoServers(context);
    await a.write("kept", bytes("x"), 50);
    await a.write("kept", bytes("x"), Infinity);
    await a.write("brief", bytes("x"), 100);
    await expect.poll(() => b.take("brief", true)).toBeUndefined();
    expect(textOf(await b.take("kept", true))).toBe("x");
  });
});

test("folderStore stays in its folder, keeps saves to their owner, and sweeps at its start", async (context) => {
  const newStore = await PLACES.folderStore(context);
  const { folder } = newStore;
  const first = await opened(context, newStore);
  await first.write("../../up", bytes("x"), Infinity);
  await first.write("brief", bytes("x"), 1);
  await first.close();
  const saves = async () =>
    (await readdir(join(folder, ".."), { recursive: true })).filter((path) =>
      path.endsWith(".save"),
    );
  expect(await saves()).toHaveLength(2);

  await (await opened(context, newStore)).close();
  const [left, ...more] = await saves();
  expect([left, more]).toEqual([expect.stringMatching(/^saves.______up-[0-9a-f]{32}./), []]);
  if (process.platform !== "win32")
    expect((await stat(join(folder, "..", left))).mode & 0o077).toBe(0);
});

test("redisStore fails while Redis is down, and writes again when it is back and empty", async (context) => {
  const newStore = await PLACES.redisStore(context);
  const store = await opened(context, newStore);
  await store.write("r", bytes("x"), DAY);
  await newStore.redis.stop();
  await expect(store.write("r", bytes("y"), DAY)).rejects.toMatchObject({
    code: "REDIS_UNAVAILABLE",
  });
  await newStore.redis.restart();
  await expect.poll(() => store.write("r", bytes("z"), DAY).catch(() => {})).toBe(true);
});

test("a store that can never work stops the start", async (context) => {
  const file = join(await tempFolder(context), "file");
  await writeFile(file, "");
  const server = createServer({ store: folderStore(file) });
  await expect(server.start()).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
  await server.close();

  const rights = "+eval +evalsha +del +exists +pexpire +hget +hmget +hset";
  const user = (name, more) =>
    `--user ${name} on >secret ~rask:* ${rights} ${more}`.trim().split(" ");
  const { port } = await startRedis(context, [
    ...user("whole", "+persist"),
    ...user("lacking", ""),
  ]);
  const storeOf = (name) => redisStore({ url: `redis://${name}:secret@127.0.0.1:${port}` });
  await expect(storeOf("lacking").open()).rejects.toMatchObject({ code: "REDIS_DENIED" });
  const store = await opened(context, () => storeOf("whole"));
  await store.write("r", bytes("x"), Infinity);
  expect(textOf(await store.take("r", false))).toBe("x");
});
