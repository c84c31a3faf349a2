import { inspect } from "node:util";
import { expect, test } from "vitest";
import { startRedis } from "../../../test/support/redis.ts";
import { redisCluster } from "../src/index.ts";
import { command, route, serveOn, tryClaim, urlOf } from "./servers.ts";

test.for([
  ["is down", "stop", "restart"],
  ["hangs", "pause", "resume"],
])(
  "while Redis %s questions are refused, and afterwards it is told all",
  async ([, fail, mend], context) => {
    const redis = await startRedis(context);
    const a = await serveOn(redis, "a", { timeoutMs: 300 });
    a.publish("kept");
    await a.run("closed");
    await redis[fail]();
    const { directory } = a;
    const results = await Promise.allSettled([
      directory.claim("x"),
      directory.find("x"),
      directory.list(),
    ]);
    expect(results.map(({ reason }) => reason?.code)).toEqual(Array(3).fill("REDIS_UNAVAILABLE"));
    a.release("closed");
    a.publish("opened");
    expect(await tryClaim(a, "x")).toBe("REDIS_UNAVAILABLE");
    expect(a.errors.map(({ code }) => code)).toEqual(["REDIS_UNAVAILABLE"]);

    await redis[mend]();
    await expect.poll(a.names).toEqual(["kept", "opened"]);
    await expect.poll(() => tryClaim(a, "new")).toEqual({});
    await redis[fail]();
    await directory.close();
  },
);

test.for([
  ["restarted empty", (redis) => redis.restart(), false],
  ["restarted from an old snapshot", (redis) => redis.restart(), true],
  ["was flushed", (redis) => command(redis, "FLUSHALL"), false],
])(
  "after Redis %s, a running room's name waits for its server",
  async ([, lose, save], context) => {
    const redis = await startRedis(context);
    const way = await route(redis);
    const long = { leaseMs: 30_000 };
    const [a, b] = await Promise.all([serveOn(way, "a", long), serveOn(redis, "b", long)]);
    if (save) await command(redis, "SAVE");
    await a.run("lobby");
    await b.run("other");
    way.cut();
    await lose(redis);

    await expect.poll(b.names).toEqual(["other"]);
    // A new server's open() waits out the pause that needs nobody's memory.
    const c = await serveOn(redis, "c", long);
    expect([await tryClaim(b, "lobby"), await tryClaim(c, "lobby")]).toEqual(
      Array(2).fill("DIRECTORY_RECOVERING"),
    );
    await expect(b.directory.find("lobby")).rejects.toMatchObject({ code: "DIRECTORY_RECOVERING" });
    expect(await tryClaim(c, "other")).toEqual({ url: urlOf("b") });

    way.mend();
    await expect.poll(() => tryClaim(b, "lobby")).toEqual({ url: urlOf("a") });
    expect(await tryClaim(c, "new")).toEqual({});
    expect(a.displaced).toEqual([]);
  },
);

test("a new server that is first at an empty Redis waits for the others", async (context) => {
  const redis = await startRedis(context);
  const way = await route(redis);
  const a = await serveOn(way, "a", { leaseMs: 10_000 });
  await a.run("lobby");
  way.cut();
  await redis.restart();
  const opening = serveOn(redis, "b", { leaseMs: 10_000 });
  await expect.poll(() => command(redis, "ZCARD", "rask:leases")).toBe(1);
  way.mend();
  expect(await tryClaim(await opening, "lobby")).toEqual({ url: urlOf("a") });
});

test("a server that died with Redis is awaited for one lease only", async (context) => {
  const redis = await startRedis(context);
  const way = await route(redis);
  const [a, b] = await Promise.all([serveOn(way, "a"), serveOn(redis, "b")]);
  await a.run("lobby");
  await b.names();
  way.cut();
  await redis.restart();
  await expect.poll(() => tryClaim(b, "lobby")).toEqual({});
});

test("a server can start while Redis is down", async (context) => {
  const redis = await startRedis(context);
  await redis.stop();
  const a = await serveOn(redis, "a");
  expect(a.errors).toMatchObject([
    { code: "REDIS_UNAVAILABLE", message: expect.stringContaining("ECONNREFUSED") },
  ]);
  await redis.restart();
  await expect.poll(() => tryClaim(a, "lobby")).toEqual({});
});

test("a game that blocks for longer than timeoutMs keeps its connection", async (context) => {
  const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 330);
  const way = await route(await startRedis(context));
  const a = await serveOn(way, "a", { timeoutMs: 300 });
  await a.names();
  await new Promise(setImmediate);
  const claim = tryClaim(a, "lobby");
  block();
  expect(await claim).toEqual({});
  expect([a.errors, way.traffic.connections]).toEqual([[], 1]);
});

test("a server can start while Redis hangs", async (context) => {
  const redis = await startRedis(context);
  redis.pause();
  const a = await serveOn({ url: `${redis.url}/1` }, "a", { timeoutMs: 100, leaseMs: 500 });
  expect(a.errors).toMatchObject([{ code: "REDIS_UNAVAILABLE" }]);
  redis.resume();
  await expect.poll(() => tryClaim(a, "lobby")).toEqual({});
});

test("a password and a database are used, and no error shows the password", async (context) => {
  const redis = await startRedis(context, ["--requirepass", "s3cret/@"]);
  const as = (password, path = "") => ({
    url: `redis://:${password}@127.0.0.1:${redis.port}${path}`,
  });
  const denied = await Promise.all(
    [as("s3cret-typo"), redis].map((way) => serveOn(way, "a").catch((error) => error)),
  );
  expect(denied.map(({ code }) => code)).toEqual(["REDIS_DENIED", "REDIS_DENIED"]);
  const noDatabase = await serveOn(as("s3cret%2F%40", "/99"), "a").catch((error) => error);
  expect(noDatabase.code).toBe("REDIS_DENIED");

  const a = await serveOn(as("s3cret%2F%40", "/2"), "a");
  expect(await command(as("s3cret%2F%40", "/2"), "ZCARD", "rask:leases")).toBe(1);
  expect(await command(as("s3cret%2F%40"), "DBSIZE")).toBe(0);
  await redis.stop();
  expect(await tryClaim(a, "lobby")).toBe("REDIS_UNAVAILABLE");
  expect(inspect([denied, noDatabase, a.errors], { depth: 9, showHidden: true })).not.toContain(
    "s3cret",
  );
});

test.for([
  { url: undefined },
  { url: "http://:s3cret@127.0.0.1" },
  { url: "redis://:s3cret/x@127.0.0.1" },
  { url: "redis://:s3cret%@127.0.0.1" },
  { publicUrl: undefined },
  { publicUrl: "a.invalid:80" },
  { publicUrl: "ws://a:s3cret@a.invalid" },
  { leaseMs: 0 },
  { timeoutMs: "1" },
  { keyPrefix: 1 },
  { tls: {} },
  { url: "rediss://127.0.0.1", tls: true },
  { url: "rediss://127.0.0.1", tls: { key: "s3cret" } },
])("%j is refused", (options) => {
  expect(() =>
    redisCluster({ url: "redis://127.0.0.1", publicUrl: urlOf("a"), ...options }),
  ).toThrow(
    expect.objectContaining({
      code: "INVALID_OPTION",
      message: expect.not.stringContaining("s3cret"),
    }),
  );
});
