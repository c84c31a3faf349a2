import { tracingChannel } from "node:diagnostics_channel";
import { inspect } from "node:util";
import { expect, test, vi } from "vitest";
import { startRedis } from "../../../test/support/redis.ts";
import { redisCluster } from "../src/index.ts";
import { command, route, serveOn, urlOf } from "./servers.ts";

/** Longer than a test may take, so whatever ends a call is not its timeout. */
const FOREVER = 600_000;
const textOf = (bytes) => Buffer.from(bytes).toString();

/** A server that notes each question, and signs its answer. It answers "wait" once told to. */
async function answering(way, name, { signature = name, ...options } = {}) {
  const heard = [];
  let proceed;
  const told = new Promise((resolve) => (proceed = resolve));
  const answer = async (question) => {
    heard.push(textOf(question));
    if (textOf(question) === "wait") await told;
    return Buffer.from(`${textOf(question)} from ${signature}`);
  };
  return Object.assign(await serveOn(way, name, { answer, ...options }), { heard, proceed });
}

/** The answer, or its error's code. */
const tryAsk = ({ directory }, name, text, timeoutMs = FOREVER) =>
  directory.ask(urlOf(name), Buffer.from(text), timeoutMs).then(textOf, ({ code }) => code);

async function startPair(context, options) {
  const redis = await startRedis(context);
  const ways = await Promise.all([route(redis), route(redis)]);
  const [a, b] = await Promise.all(ways.map((way, n) => answering(way, "ab"[n], options)));
  return { redis, a, b, wayOfA: ways[0], wayOfB: ways[1] };
}

const channels = (redis) => command(redis, "PUBSUB", "CHANNELS");

test("each of many questions gets its own answer, and a slow one holds up none", async (context) => {
  const { a, b } = await startPair(context);
  const slow = tryAsk(a, "b", "wait");
  const numbers = Array.from({ length: 200 }, (_, n) => `${n}`);
  const all = (from, to) => Promise.all(numbers.map((n) => tryAsk(from, to, n)));
  expect(await Promise.all([all(a, "b"), all(b, "a")])).toEqual(
    [..."ba"].map((name) => numbers.map((n) => `${n} from ${name}`)),
  );
  b.proceed();
  expect(await slow).toBe("wait from b");
  expect(b.heard).toEqual(["wait", ...numbers]);
  expect(await tryAsk(a, "a", "self", Infinity)).toBe("self from a");
});

test("any bytes arrive as they were at the call", async (context) => {
  const a = await serveOn(await startRedis(context), "a", { answer: async (bytes) => bytes });
  for (const length of [0, 256, 1_000_000]) {
    const question = new Uint8Array(length + 3).map((_, n) => n).subarray(3);
    const expected = Buffer.from(question);
    const asking = a.directory.ask(urlOf("a"), question, FOREVER);
    question.fill(0);
    expect(expected.equals(await asking)).toBe(true);
  }
});

test("a server that is unknown, dead or closed is refused at once", async (context) => {
  const { redis, a, wayOfB } = await startPair(context, { leaseMs: 60_000 });
  expect(await tryAsk(a, "nobody", "?")).toBe("NO_SERVER");
  wayOfB.cut();
  await expect.poll(() => channels(redis)).toHaveLength(2);
  expect(await tryAsk(a, "b", "?")).toBe("NO_SERVER");
  await (await answering(redis, "c")).directory.close();
  expect(await tryAsk(a, "c", "?")).toBe("NO_SERVER");
});

test("a slow answer times out, and is not taken for the next one", async (context) => {
  const { a, b } = await startPair(context);
  const start = performance.now();
  expect(await tryAsk(a, "b", "wait", 200)).toBe("NO_ANSWER");
  expect(performance.now() - start).toBeGreaterThan(190);
  const next = tryAsk(a, "b", "next");
  b.proceed();
  expect(await next).toBe("next from b");
});

test("a question that timed out before it left stays here", async (context) => {
  const { redis, a, b } = await startPair(context, { timeoutMs: 10_000, leaseMs: 60_000 });
  redis.pause();
  expect(await tryAsk(a, "b", "late", 20)).toBe("NO_ANSWER");
  redis.resume();
  expect(await tryAsk(a, "b", "next")).toBe("next from b");
  expect(b.heard).toEqual(["next"]);
});

test.for([
  ["is down", "stop", "restart"],
  ["hangs", "pause", "resume"],
])("while Redis %s calls end, and none is repeated afterwards", async ([, fail, mend], context) => {
  const { redis, a, b } = await startPair(context, { timeoutMs: 300, leaseMs: 1000 });
  const underWay = tryAsk(a, "b", "wait");
  await expect.poll(() => b.heard).toEqual(["wait"]);
  await redis[fail]();
  expect(await tryAsk(a, "b", "during")).toBe("REDIS_UNAVAILABLE");
  expect(await underWay).toBe("REDIS_UNAVAILABLE");
  await redis[mend]();
  await expect.poll(() => tryAsk(a, "b", "after")).toBe("after from b");
  expect(b.heard).toEqual(["wait", "after"]);
});

test("a question that went down with its connection is not sent again", async (context) => {
  const { redis, a, b, wayOfA } = await startPair(context, { leaseMs: 60_000 });
  const commands = tracingChannel("ioredis:command");
  const start = ({ command }) => command === "publish" && wayOfA.cut();
  commands.subscribe({ start });
  const result = await tryAsk(a, "b", "lost");
  commands.unsubscribe({ start });
  expect(result).toBe("REDIS_UNAVAILABLE");
  await expect.poll(() => channels(redis)).toHaveLength(2);
  wayOfA.mend();
  await expect.poll(() => tryAsk(a, "b", "after")).toBe("after from b");
  expect(b.heard).toEqual(["after"]);
});

test("a subscription that died in silence is replaced", async (context) => {
  const { a, wayOfB } = await startPair(context, { timeoutMs: 300, leaseMs: 500 });
  wayOfB.silence();
  await expect.poll(() => tryAsk(a, "b", "?", 200)).toBe("? from b");
});

test("of two processes with one URL, only the newer is asked", async (context) => {
  const { redis, a, b: old } = await startPair(context, { leaseMs: 60_000 });
  const underWay = tryAsk(a, "b", "wait");
  await expect.poll(() => old.heard).toEqual(["wait"]);
  const holder = ["HGET", `rask:server:${urlOf("b")}`, "instance"];
  const oldInstance = await command(redis, ...holder);
  const way = await route(redis);
  const fresh = await answering(way, "b", { signature: "the new b", leaseMs: 60_000 });
  expect(await tryAsk(a, "b", "who")).toBe("who from the new b");
  old.proceed();
  expect(await underWay).toBe("wait from b");

  // As if Redis had come back from an old snapshot.
  await expect.poll(() => old.errors).toMatchObject([{ code: "SERVER_REPLACED" }]);
  way.cut();
  await expect.poll(() => channels(redis)).toHaveLength(4);
  await command(redis, "HSET", ...holder.slice(1), oldInstance);
  expect(await tryAsk(a, "b", "again")).toBe("NO_SERVER");
  expect([old.heard, fresh.heard]).toEqual([["wait"], ["who"]]);
});

test("games with another prefix or database do not meet", async (context) => {
  const redis = await startRedis(context);
  const games = [
    ["chess:", 0],
    ["go:", 0],
    ["go:", 3],
  ];
  const servers = await Promise.all(
    games.map(([keyPrefix, database], signature) =>
      answering({ url: `${redis.url}/${database}` }, "a", { keyPrefix, signature }),
    ),
  );
  for (const [n, server] of servers.entries()) {
    expect(await tryAsk(server, "a", n + "?")).toBe(`${n}? from ${n}`);
  }
  expect(servers.map(({ heard }) => heard)).toEqual([["0?"], ["1?"], ["2?"]]);
  const names = await command(redis, "PUBSUB", "CHANNELS", "*:ask:*");
  expect(names.map((name) => name.slice(0, -36)).sort()).toEqual([
    "chess:ask:0:",
    "go:ask:0:",
    "go:ask:3:",
  ]);
});

test("a stranger's message on a channel is passed over", async (context) => {
  const { redis, a, b } = await startPair(context);
  for (const channel of await channels(redis)) {
    for (const text of ["", "question a 1 ", "x".repeat(300)])
      await command(redis, "PUBLISH", channel, text);
  }
  expect(await tryAsk(a, "b", "?")).toBe("? from b");
  expect([a.heard, b.heard]).toEqual([[], ["?"]]);
});

test("the bytes are in no error, key, trace or slow log", async (context) => {
  const redis = await startRedis(context, ["--slowlog-log-slower-than", "0"]);
  const traced = [];
  const tracer = { start: ({ command, args }) => traced.push([command, args]) };
  tracingChannel("ioredis:command").subscribe(tracer);
  context.onTestFinished(() => void tracingChannel("ioredis:command").unsubscribe(tracer));
  const answer = vi.fn(async (bytes) => bytes);
  const a = await serveOn(redis, "a", { answer });
  const ask = (name) => a.directory.ask(urlOf(name), Buffer.from("s3cret"), FOREVER);
  await command(redis, "CONFIG", "SET", "slowlog-max-len", 10_000, "rdbcompression", "no");
  expect(textOf(await ask("a"))).toBe("s3cret");
  answer.mockRejectedValue(new Error("s3cret"));
  const errors = await Promise.all(
    ["a", "nobody"].map((name) => ask(name).catch((error) => error)),
  );
  expect(errors.map(({ code }) => code)).toEqual(["NO_ANSWER", "NO_SERVER"]);

  const slowLog = await command(redis, "SLOWLOG", "GET", -1);
  const keys = await command(redis, "KEYS", "*");
  const values = await Promise.all(keys.map((key) => command(redis, "DUMP", key)));
  const everything = { depth: 9, showHidden: true, maxArrayLength: null, maxStringLength: null };
  for (const log of [slowLog, traced]) expect(inspect(log, everything)).toContain("'publish'");
  expect(inspect([errors, a.errors, slowLog, traced, keys, values], everything)).not.toMatch(
    /s3cret|73 33 63 72/,
  );
});

test("closing ends the calls of both sides, and leaves no connection or timer", async (context) => {
  const redis = await startRedis(context);
  const timers = () => process.getActiveResourcesInfo().filter((type) => type === "Timeout").length;
  const before = timers();
  const [a, b] = await Promise.all([answering(redis, "a"), answering(redis, "b")]);
  const calls = Promise.all([tryAsk(a, "b", "wait"), tryAsk(b, "a", "wait")]);
  await expect.poll(() => [a.heard, b.heard]).toEqual([["wait"], ["wait"]]);
  const unsent = tryAsk(a, "b", "unsent");
  await a.directory.close();
  expect(await calls).toEqual(["DIRECTORY_CLOSED", "NO_ANSWER"]);
  expect([await unsent, await tryAsk(a, "b", "?")]).toEqual(Array(2).fill("DIRECTORY_CLOSED"));
  a.proceed();
  await b.directory.close();
  await expect.poll(() => command(redis, "INFO", "clients")).toContain("connected_clients:1\r");
  for (let turn = 0; turn < 10_000 && timers() > before; turn++) await new Promise(setImmediate);
  expect(timers()).toBeLessThanOrEqual(before);
  expect([b.heard, a.errors, b.errors]).toEqual([["wait"], [], []]);
});

test("a directory that is not open asks nobody, even if it closed while opening", async (context) => {
  const redis = await startRedis(context);
  const directory = redisCluster({ url: redis.url, publicUrl: urlOf("a") });
  expect(await tryAsk({ directory }, "a", "?")).toBe("DIRECTORY_CLOSED");
  const host = { rooms: () => [], displaced() {}, error() {}, answer: async (bytes) => bytes };
  await Promise.all([directory.open(host), directory.close()]);
  expect(await tryAsk({ directory }, "a", "?")).toBe("DIRECTORY_CLOSED");
  await expect.poll(() => command(redis, "INFO", "clients")).toContain("connected_clients:1\r");
});

test("a host without `answer` does not listen, but can ask", async (context) => {
  const redis = await startRedis(context);
  const way = await route(redis);
  const [a, older] = await Promise.all([answering(redis, "a"), serveOn(way, "older")]);
  expect(way.traffic.connections).toBe(1);
  expect(await tryAsk(older, "a", "?")).toBe("? from a");
  expect(await tryAsk(a, "older", "?")).toBe("NO_SERVER");
  expect(older.errors).toEqual([]);
});
