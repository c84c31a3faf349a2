import { expect, test } from "vitest";
import { requireRelease } from "../../../test/release/versions/bundle.ts";
import { RELEASES } from "../../../test/release/versions/releases.ts";
import { startRedis } from "../../../test/support/redis.ts";
import { command, record, serve, serveOn, urlOf } from "./servers.ts";

const KINDS = [
  undefined,
  "table",
  "tab",
  "",
  "undefined",
  "*",
  "%a.",
  "a:b",
  '","players":1',
  "\r\n",
  "\0",
  "\ud800",
  "\ud801",
];

const offered = async ({ directory }, match, kind) =>
  (await directory.offers(match, 100, kind)).map(({ name }) => name);

test.for([
  ["with an index", 1],
  ["without one", 0],
])("only rooms of exactly the kind are offered, %s", async ([, indexed], context) => {
  const redis = await startRedis(context);
  const long = { leaseMs: 60_000 };
  const [a, b] = await Promise.all([serveOn(redis, "a", long), serveOn(redis, "b", long)]);
  const metadata = { map: "ice", kind: "table" };
  const named = (n) => `${n},"kind":"table"`;
  KINDS.forEach((kind, n) => {
    b.publish(`~${n}`, { kind, metadata });
    b.publish(named(n), { kind, metadata });
    b.publish(`~full${n}`, { kind, metadata, players: 8 });
  });
  await b.names();

  // A server that nobody runs, so that no heartbeat changes which way its rooms are read.
  const [from, to] = [urlOf("b"), urlOf("copy")];
  for (const key of indexed ? ["server", "rooms", "rooms:free"] : ["server", "rooms"]) {
    await command(redis, "COPY", `rask:${key}:${from}`, `rask:${key}:${to}`);
  }
  const later = Date.now() + 600_000;
  await command(redis, "HSET", `rask:server:${to}`, "indexed", indexed, "heard", later);
  await command(redis, "ZADD", "rask:leases", later, to);
  await b.directory.close();

  for (const [n, kind] of KINDS.entries()) {
    expect(await a.directory.offers({}, 100, kind)).toEqual([
      record(`~${n}`, { kind, metadata, url: to }),
    ]);
    expect(await offered(a, { map: "ice" }, kind)).toEqual([`~${n}`, named(n)]);
    expect(await offered(a, { map: "sand" }, kind)).toEqual([]);
  }
  expect(await offered(a, {}, "lobby")).toEqual([]);
  for (const key of await command(redis, "KEYS", "*")) {
    expect(key).toMatch(/^rask:[a-z:]+(ws:\/\/\w+\.invalid)?$/);
  }
});

test("a name that opens again as another kind is offered as that alone", async (context) => {
  const redis = await startRedis(context);
  const [a, b] = await Promise.all([serveOn(redis, "a"), serveOn(redis, "b")]);
  await b.run("~room", { kind: "lobby" });
  b.release("~room");
  await b.run("~room", { kind: "table" });
  expect([await offered(a, {}, "lobby"), await offered(a, {}, "table")]).toEqual([[], ["~room"]]);
});

test("a room without a kind is stored as the release stores it, and both list all", async (context) => {
  const redis = await startRedis(context);
  const release = await requireRelease(context, RELEASES[0]);
  const [a, old] = await Promise.all([
    serveOn(redis, "a"),
    serve(release.redis.redisCluster({ url: redis.url, publicUrl: urlOf("old"), leaseMs: 2000 })),
  ]);
  const metadata = { map: "ice" };
  await a.run("~1", { kind: undefined, metadata });
  await old.run("~2", { metadata });
  const stored = (server, name) => command(redis, "HGET", `rask:rooms:${urlOf(server)}`, name);
  expect(await stored("a", '"~1"')).toBe((await stored("old", '"~2"')).replace("~2", "~1"));
  expect(await command(redis, "ZRANGE", `rask:rooms:free:${urlOf("a")}`, 0, -1)).toEqual([
    '55394607073057"~1"',
    '96946365541607"~1"',
  ]);

  await a.run("~3", { kind: "table" });
  expect(await a.directory.list()).toContainEqual(record("~3", { kind: "table" }));
  expect(await old.names()).toEqual(["~1", "~2", "~3"]);
  expect([await offered(a, {}), await offered(a, {}, "table")]).toEqual([["~2"], []]);
  await expect(a.directory.ask(urlOf("old"), new Uint8Array(), 60_000)).rejects.toMatchObject({
    code: "NO_SERVER",
  });
});
