import { createServer } from "@rask/server";
import fc from "fast-check";
import { expect, test } from "vitest";
import { requireRelease } from "../../../test/release/versions/bundle.ts";
import { RELEASES } from "../../../test/release/versions/releases.ts";
import { WebSocket } from "ws";
import { connect } from "@rask/client";
import { startRedis } from "../../../test/support/redis.ts";
import { redisCluster } from "../src/index.ts";
import { command, record, route, serve, serveOn, urlOf } from "./servers.ts";

const offered = async ({ directory }, match, count = 100) =>
  (await directory.offers(match, count)).map(({ name }) => name);

async function commandsRun(redis) {
  return Number(/total_commands_processed:(\d+)/.exec(await command(redis, "INFO", "stats"))[1]);
}

/** Publishes rooms, and waits until Redis has all their entries. */
async function fill(redis, server, count, facts) {
  for (let n = 0; n < count; n++) server.publish(`~${`${n}`.padStart(12, "0")}`, facts(n));
  await server.directory.offers({}, 1);
  await expect
    .poll(() => command(redis, "HGET", `rask:server:${urlOf("b")}`, "indexed"))
    .not.toBe("0");
}

test("a join costs Redis no more among 2,000 rooms than among 20", async (context) => {
  const redis = await startRedis(context);
  const way = await route(redis);
  const cluster = redisCluster({ url: way.url, publicUrl: urlOf("a"), leaseMs: 10_000 });
  const server = createServer({ cluster });
  context.onTestFinished(() => server.close());
  const [{ url }, b] = await Promise.all([
    server.listen(),
    serveOn(redis, "b", { leaseMs: 10_000 }),
  ]);
  /** The other server is only a name, so a client that is sent there goes no further. */
  class FirstHop extends WebSocket {
    constructor(address, protocols) {
      if (!address.startsWith(url)) throw new Error("sent on");
      super(address, protocols);
    }
  }

  // Each value of the last match is common, and no room has both.
  const matches = [undefined, { mode: 1 }, { mode: 7 }, { mode: 1, map: 0 }];
  const costs = [];
  for (const count of [20, 2000]) {
    await fill(redis, b, count, (n) => ({
      players: n % 5 ? 1 : 8,
      metadata: { mode: n % 2, map: n % 2 },
    }));
    const before = [way.traffic.bytes, await commandsRun(redis)];
    for (const match of matches) {
      const client = await connect(url, { match, WebSocket: FirstHop }).catch((error) => {
        expect(error.message).toContain("sent on");
      });
      await client?.close();
    }
    costs.push([way.traffic.bytes - before[0], (await commandsRun(redis)) - before[1]]);
  }
  // Heartbeats fall where they will.
  expect(costs[1][0]).toBeLessThan(3 * costs[0][0]);
  expect(costs[1][1]).toBeLessThan(3 * costs[0][1]);
});

test("the offers are exactly the rooms that fit, from this code and from the release", async (context) => {
  const redis = await startRedis(context);
  const release = await requireRelease(context, RELEASES[0]);
  const [a, b, old] = await Promise.all([
    serveOn(redis, "a"),
    serveOn(redis, "b"),
    serve(release.redis.redisCluster({ url: redis.url, publicUrl: urlOf("old"), leaseMs: 2000 })),
  ]);
  const keys = [..."abcdefghij", '"', "\ud800", "players", "__proto__"];
  const values = fc.constantFrom(1, 1, 1, 1, 1, 1, 12, "1", true, '%,"a":1}');
  const metadata = (maxLength) =>
    fc
      .shuffledSubarray(keys, { maxLength })
      .chain((some) => fc.tuple(...some.map((key) => fc.tuple(fc.constant(key), values))))
      .map(Object.fromEntries);
  const rarely = fc.constantFrom(false, false, false, true);
  const facts = fc.record({
    players: fc.constantFrom(0, 1, 7, 8, 10),
    locked: rarely,
    hidden: rarely,
    metadata: metadata(keys.length),
  });

  a.publish("~own");
  for (const seed of [1, 2, 3]) {
    fc.sample(facts, { seed, numRuns: 120 }).forEach((more, n) => {
      const name = `${n % 3 ? "~" : ',"players":9,'}${n}`;
      if ((n + seed) % 7) (n % 2 ? b : old).publish(name, more);
      else (n % 2 ? b : old).release(name);
    });
    await Promise.all([b.names(), old.names()]);
    const all = await a.directory.list();
    for (const match of fc.sample(metadata(4), { seed, numRuns: 40 })) {
      const pairs = Object.entries(match);
      const fitting = all
        .filter((room) => room.url && room.players < 8 && !room.locked && !room.hidden)
        .filter((room) => pairs.every(([key, value]) => room.metadata[key] === value))
        .map(({ name }) => name)
        .filter((name) => pairs.length > 0 || name.startsWith("~"));
      const names = await offered(a, match);
      expect(names.toSorted()).toEqual(fitting.sort());
      expect(names.map((name) => +(name[0] !== "~")).join("")).toMatch(/^0*1*$/);
      expect(await offered(a, match, 2)).toEqual(names.slice(0, 2));
    }
  }
  expect(await old.names()).toEqual(await a.names());
});

test("offers outlast a flush, and end with their server", async (context) => {
  const redis = await startRedis(context);
  const way = await route(redis);
  const short = { leaseMs: 500 };
  const [a, b] = await Promise.all([serveOn(redis, "a", short), serveOn(way, "b", short)]);
  await b.run("~room");
  await command(redis, "FLUSHALL");
  await expect
    .poll(() => a.directory.offers({}, 1))
    .toEqual([record("~room", { url: urlOf("b") })]);
  way.cut();
  await expect.poll(() => offered(a, {})).toEqual([]);
  await expect.poll(() => command(redis, "KEYS", `*${urlOf("b")}`)).toEqual([]);
});

test("rooms are on offer while their entries are still on their way", async (context) => {
  const redis = await startRedis(context);
  const [a, b] = await Promise.all([serveOn(redis, "a"), serveOn(redis, "b")]);
  for (let n = 0; n < 500; n++) b.publish(`~${n}`, { metadata: { n, a: 1, b: 1, c: 1, d: 1 } });
  await b.directory.offers({}, 1);
  expect(await offered(a, { n: 499 })).toEqual(["~499"]);
});
