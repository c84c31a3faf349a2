import { expect, test } from "vitest";
import { startRedis } from "../../../test/support/redis.ts";
import { command, record, route, serveOn, tryClaim, urlOf } from "./servers.ts";

async function startServers(context, names, options = {}) {
  const redis = await startRedis(context);
  return [redis, ...(await Promise.all([...names].map((name) => serveOn(redis, name, options))))];
}

test("servers asked for the same rooms at once agree, and the burst spreads evenly", async (context) => {
  const [, ...servers] = await startServers(context, "abc", { leaseMs: 10_000 });
  const owners = await Promise.all(
    Array.from({ length: 90 }, async (_, room) => {
      const places = await Promise.all(servers.map(({ directory }) => directory.claim(`${room}`)));
      const urls = places.map(({ url }, index) => url ?? urlOf("abc"[index]));
      expect(new Set(urls).size).toBe(1);
      return urls[0];
    }),
  );
  expect([..."abc"].map((name) => owners.filter((url) => url === urlOf(name)).length)).toEqual([
    30, 30, 30,
  ]);
});

test("players and rooms count as load, and listings cover all servers", async (context) => {
  const [, a, b] = await startServers(context, "ab");
  await a.run("full", { players: 3 });
  await b.run("empty");
  const places = await Promise.all(["1", "2", "3", "4"].map((name) => a.directory.claim(name)));
  expect(places).toEqual([...Array(3).fill({ url: urlOf("b") }), {}]);
  expect((await a.directory.list()).toSorted((x, y) => x.players - y.players)).toEqual([
    { ...record("empty"), url: urlOf("b") },
    record("full", { players: 3 }),
  ]);
});

test("a draining server gets no new rooms", async (context) => {
  const [, a, b] = await startServers(context, "ab");
  await b.run("full", { players: 8 });
  expect(await tryClaim(b, "promised")).toEqual({ url: urlOf("a") });
  a.directory.drain();
  expect(await tryClaim(a, "promised")).toEqual({ url: urlOf("b") });
  b.directory.drain();
  expect(await tryClaim(b, "new")).toBe("NO_SERVER");
});

test("an unused claim lapses, and a published room does not", async (context) => {
  const [, a] = await startServers(context, "a");
  await a.directory.claim("used");
  await a.directory.claim("unused");
  a.publish("used");
  expect(await a.directory.find("unused")).toEqual({});
  await expect.poll(() => a.directory.find("unused")).toBeUndefined();
  expect(await a.directory.find("used")).toEqual({});
});

test("only a room's own server can release it, and close releases all", async (context) => {
  const [redis, a, b] = await startServers(context, "ab");
  await a.run("lobby");
  b.release("lobby");
  expect(await b.directory.find("lobby")).toEqual({ url: urlOf("a") });
  await a.directory.close();
  expect(await b.directory.find("lobby")).toBeUndefined();
  expect(await tryClaim(a, "lobby")).toBe("DIRECTORY_CLOSED");
  await b.directory.close();
  expect(await command(redis, "KEYS", "*")).toEqual(["rask:generation"]);
});

test("a release does not undo a claim that was under way", async (context) => {
  const [, a, b] = await startServers(context, "ab");
  await a.run("lobby");
  await a.directory.find("lobby");
  await new Promise(setImmediate);
  const claim = a.directory.claim("lobby");
  a.release("lobby");
  expect(await claim).toEqual({});
  await a.directory.list();
  expect(await b.directory.find("lobby")).toEqual({ url: urlOf("a") });
});

test("a thousand publishes reach Redis unasked, in a few reports", async (context) => {
  const [redis, a] = await startServers(context, "a", { leaseMs: 10_000 });
  const reports = async () =>
    Number(await command(redis, "HGET", `rask:server:${urlOf("a")}`, "number"));
  const before = await reports();
  for (let players = 1; players <= 1000; players++) a.publish("lobby", { players });
  await expect
    .poll(() => command(redis, "HVALS", `rask:rooms:${urlOf("a")}`))
    .toEqual([expect.stringContaining('"players":1000')]);
  expect((await reports()) - before).toBeLessThan(20);
});

test("games with different prefixes do not meet", async (context) => {
  const [redis, a] = await startServers(context, "a", { keyPrefix: "chess:" });
  const b = await serveOn(redis, "b", { keyPrefix: "go:" });
  await a.run("lobby");
  expect(await b.names()).toEqual([]);
  expect(await tryClaim(b, "lobby")).toEqual({});
  for (const key of await command(redis, "KEYS", "*")) expect(key).toMatch(/^(chess|go):/);
});

test("a server that misses heartbeats keeps its rooms for now, but they are not listed and it gets no more", async (context) => {
  const long = { leaseMs: 60_000 };
  const [redis, b] = await startServers(context, "b", long);
  const way = await route(redis);
  await (await serveOn(way, "a", long)).run("lobby");
  await b.run("crowded", { players: 100_000 });
  let room = 0;
  expect(await tryClaim(b, `${room++}`)).toEqual({ url: urlOf("a") });
  way.cut();
  await expect.poll(() => tryClaim(b, `${room++}`)).toEqual({});
  expect(await b.directory.find("lobby")).toEqual({ url: urlOf("a") });
  expect(await b.names()).toEqual(["crowded"]);
});

test("a silent server loses its rooms with its lease, and learns which were taken", async (context) => {
  const [redis, b] = await startServers(context, "b");
  const way = await route(redis);
  const a = await serveOn(way, "a");
  a.publish("taken");
  await a.run("spared");
  way.cut();
  expect(await tryClaim(b, "taken")).toEqual({ url: urlOf("a") });
  await expect.poll(() => b.directory.find("taken")).toBeUndefined();
  expect(await tryClaim(b, "taken")).toEqual({});
  await b.run("taken");

  way.mend();
  await expect.poll(() => a.displaced).toEqual(["taken"]);
  expect(await a.directory.find("taken")).toEqual({ url: urlOf("b") });
  expect(await b.directory.find("spared")).toEqual({ url: urlOf("a") });
});

test("a restarted server does not inherit its old rooms, and the old process gives way", async (context) => {
  const [redis, old] = await startServers(context, "a");
  old.publish("finishing");
  await old.run("lobby");
  const fresh = await serveOn(redis, "a");
  expect(await fresh.names()).toEqual([]);
  expect(await tryClaim(old, "new")).toBe("SERVER_REPLACED");

  await fresh.run("lobby");
  await expect.poll(() => old.displaced).toEqual(["lobby"]);
  expect(old.errors.map(({ code }) => code)).toEqual(["SERVER_REPLACED"]);
  await old.directory.close();
  expect(await fresh.names()).toEqual(["lobby"]);
  expect(fresh.errors).toEqual([]);
});
