import { describe, expect, test } from "vitest";
import { startRedis } from "../../../test/support/redis.ts";
import { memoryDirectory } from "../../server/src/directory/memory-directory.ts";
import { record, serve, serveOn } from "./servers.ts";

describe.for([
  ["memory", () => serve(memoryDirectory())],
  ["Redis", async (context) => serveOn(await startRedis(context), "a")],
])("the directory in %s", ([, start]) => {
  test("a lone server gets every room, and lists it once it is published", async (context) => {
    const { directory, publish } = await start(context);
    expect(await directory.find("lobby")).toBeUndefined();
    expect(await directory.claim("lobby")).toStrictEqual({});
    expect(await directory.list()).toEqual([]);
    const facts = { players: 1, hidden: true, metadata: { map: "ice", round: 0.1, ranked: false } };
    publish("lobby", facts);
    expect(await directory.list()).toStrictEqual([record("lobby", facts)]);
    expect(await directory.find("lobby")).toStrictEqual({});
    expect(await directory.claim("lobby")).toStrictEqual({});
  });

  test("the last word on a room holds", async (context) => {
    const { directory, publish, release } = await start(context);
    for (let players = 0; players < 5; players++) publish("kept", { players });
    publish("closed");
    release("closed");
    release("reopened");
    publish("reopened");
    release("unknown");
    expect((await directory.list()).toSorted((a, b) => a.players - b.players)).toEqual([
      record("reopened"),
      record("kept", { players: 4 }),
    ]);
    expect(await directory.find("closed")).toBeUndefined();
  });

  test("a released claim leaves nothing", async (context) => {
    const { directory } = await start(context);
    await directory.claim("unused");
    directory.release("unused");
    expect(await directory.find("unused")).toBeUndefined();
  });

  test("any name and any metadata stay data", async (context) => {
    const server = await start(context);
    const names = [
      "*",
      "a:b",
      "{x}",
      "']]--",
      '"',
      "\r\nPING",
      "\0",
      "__proto__",
      "é😀",
      "\ud800",
      "\ud801",
      "",
    ];
    for (const name of names) {
      await server.directory.claim(name);
      server.publish(name, { metadata: { [name]: name, url: name } });
    }
    const listed = await server.directory.list();
    expect(listed).toHaveLength(names.length);
    for (const name of names) {
      expect(listed).toContainEqual(record(name, { metadata: { [name]: name, url: name } }));
    }
    server.release("*");
    expect(await server.names()).toEqual(names.slice(1).sort());
  });

  test("a draining server's rooms go on", async (context) => {
    const { directory, publish } = await start(context);
    publish("lobby");
    directory.drain();
    publish("lobby", { players: 2 });
    expect(await directory.claim("lobby")).toStrictEqual({});
    expect(await directory.list()).toEqual([record("lobby", { players: 2 })]);
  });
});
