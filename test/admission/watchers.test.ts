import { TO_LIST, WATCH } from "@rask/connection/internal-client";
import { createTestServer } from "@rask/testing";
import { expect, test, vi } from "vitest";
import { memoryDirectory } from "../../packages/server/src/directory/memory-directory.ts";
import { hello } from "../network/support.ts";
import { join, plainClient, serve } from "../support/real-game.ts";
import { outcomeOf, times } from "./support.ts";

async function watched(options = {}, watching = {}) {
  const test = await createTestServer({
    onRoom: (room) => (room.keepAliveMs = Infinity),
    ...options,
  });
  const lists = [];
  const stop = test.watchRooms(watching, (rooms) => lists.push(rooms));
  await test.advance(100);
  return { ...test, lists, stop, names: () => lists.at(-1).map(({ name }) => name) };
}

test("a watcher hears of changes that match, and of nothing else", async () => {
  const { server, advance, lists, names, stop, clock, close } = await watched(
    {},
    { match: { mode: "duel" } },
  );
  for (const name of ["a", "b"]) await server.createRoom({ name, metadata: { mode: "duel" } });
  await server.createRoom({ name: "c", metadata: { mode: "race" } });
  await advance(300);
  expect(names()).toEqual(["a", "b"]);
  server.rooms.get("c").locked = true;
  await advance(60_000);
  expect([lists.length, server.stats().refusals]).toEqual([2, {}]);

  server.rooms.get("b").close();
  server.rooms.get("c").metadata = { mode: "duel" };
  await advance(300);
  expect(names()).toEqual(["a", "c"]);
  expect(lists[2][0]).toBe(lists[1][0]);
  stop();
  await close();
  await advance(100);
  expect(clock.pendingTimers).toBe(0);
});

test("the directory is read once for all watchers, and not at all without them", async () => {
  const directory = memoryDirectory();
  const list = vi.fn(directory.list);
  const { watchRooms, advance, stop } = await watched({ cluster: { ...directory, list } });
  const stops = await times(20, (at) => watchRooms({ match: { at } }, () => {}));
  list.mockClear();
  await advance(1000);
  expect(list).toHaveBeenCalledTimes(4);
  for (const each of [stop, ...stops]) each();
  await advance(1000);
  expect(list).toHaveBeenCalledTimes(4);
});

test("a full list takes in another room when one leaves it", async () => {
  const { server, advance, names } = await watched({ tickRate: 1 });
  await times(1002, (at) => server.createRoom({ name: `r${at}` }));
  await advance(600);
  expect(names()).toHaveLength(1000);
  server.rooms.get("r0").close();
  await advance(600);
  expect([names().length, names()[0], names().at(-1)]).toEqual([1000, "r1", "r1000"]);
});

test("a watcher comes back by itself after the directory has failed", async () => {
  const directory = memoryDirectory();
  const list = vi.fn(directory.list);
  const { server, advance, names } = await watched({ cluster: { ...directory, list } });
  list.mockRejectedValue(new Error("Down."));
  await server.createRoom({ name: "a" });
  await advance(3000);
  expect([names(), server.stats().watchers]).toEqual([[], 0]);
  list.mockImplementation(directory.list);
  await advance(5000);
  expect(names()).toEqual(["a"]);
});

test("watchers count against maxConnections, and a silent one is closed", async (context) => {
  const { url } = await serve(context, { limits: { maxConnections: 1, silenceMs: 1000 } });
  const watcher = await plainClient(context, url, ["rask.1"]);
  watcher.socket.send(
    hello({ purpose: TO_LIST, capabilities: new Map([[WATCH.name, new Uint8Array()]]) }),
  );
  await expect.poll(() => watcher.messages.length).toBeGreaterThan(0);
  expect(await outcomeOf(join(context, url))).toBe("SERVER_FULL");
  expect(await watcher.closed).toMatchObject({ code: 4005 });
  expect(await outcomeOf(join(context, url))).toBe("OK");
});

test("a watcher that is not let in is told, and does not try again", async () => {
  const [authenticate, onError] = [vi.fn(), vi.fn()];
  const { advance, lists } = await watched({ authenticate }, { onError });
  await advance(30_000);
  expect([lists, authenticate.mock.calls.length]).toEqual([[], 1]);
  expect(onError.mock.calls).toMatchObject([[{ code: "UNAUTHORIZED" }]]);
});
