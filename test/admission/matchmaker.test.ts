import { createMatchmaker, RaskError, Refusal } from "@rask/server";
import { createTestServer } from "@rask/testing";
import { expect, test, vi } from "vitest";
import { optionsWith } from "./queue-game.ts";
import { delay, outcomeOf } from "./support.ts";

async function queued(matching, testOptions) {
  const test = await createTestServer(optionsWith(matching), testOptions);
  /** The room that each player is sent to, or the reason why not. */
  const results = {};
  const clients = {};
  async function wait(name, rating = 0, party = "", partySize = 0) {
    clients[name] ??= await test.connect({ kind: "lobby", room: "lobby", token: name });
    clients[name]
      .request("find", { rating, party, partySize }, { timeoutMs: Infinity })
      .then(({ ticket }) => test.connect({ kind: "table", ticket }))
      .then(
        ({ room }) => (results[name] = room),
        (error) => (results[name] = error.reason ?? error.code),
      );
    await test.advance(10);
  }
  const matches = () =>
    [...test.server.rooms.values()]
      .filter(({ kind, players }) => kind === "table" && players.size > 0)
      .map(({ players }) =>
        [...players.values()]
          .map(({ user }) => user.name)
          .sort()
          .join(""),
      );
  const newTable = () => test.server.createRoom({ kind: "table", hidden: true });
  return { ...test, wait, results, clients, matches, newTable };
}

test("the closest ratings meet first, and the range widens with time up to maxRange", async () => {
  const { wait, advance, matches } = await queued({
    size: 2,
    range: 100,
    widenPerSecond: 50,
    maxRange: 500,
  });
  for (const [name, rating] of Object.entries({
    a: 1000,
    b: 1090,
    c: 1010,
    d: 1490,
    e: 3000,
    f: 3501,
  })) {
    await wait(name, rating);
  }
  await advance(500);
  expect(matches()).toEqual(["ac"]);
  await advance(5000);
  expect(matches()).toEqual(["ac"]);
  await advance(1000);
  expect(matches()).toEqual(["ac", "bd"]);
  await advance(60_000);
  expect(matches()).toEqual(["ac", "bd"]);
});

test("a party waits for all its players, and stays together", async () => {
  const { wait, advance, matches, results } = await queued();
  await wait("a", 0, "trio", 3);
  await wait("b", 100, "trio", 3);
  await wait("x", 60, "duo", 2);
  await wait("y", 60, "duo", 2);
  await wait("s", 50);
  await advance(1000);
  expect(matches()).toEqual([]);
  await wait("c", 50, "trio", 3);
  await wait("z", 60, "duo", 2);
  await wait("w", 60, "crowd", 5);
  await advance(1000);
  expect([matches(), results.z, results.w]).toEqual([["abcs"], "BAD_PARTY", "BAD_PARTY"]);
});

test("one who gives up, drops or leaves is out of the queue, with its party", async () => {
  const { wait, advance, matches, results, clients, cut } = await queued({ widenPerSecond: 0 });
  await wait("a", 0, "duo", 2);
  await wait("b", 0, "duo", 2);
  for (const name of "cde") await wait(name, 1000);
  await clients.a.request("giveUp", {});
  cut(clients.c);
  await clients.d.close();
  await advance(2000);
  expect(results).toEqual({ a: "LEFT_QUEUE", b: "PARTY_LEFT", c: "LEFT_QUEUE", d: "CLOSED" });
  expect(clients.e.state.waiting).toBe(1);
  for (const name of "abc") await wait(name, 1000);
  await advance(1000);
  expect(matches()).toEqual(["abce"]);
});

test("a player waits once, and only while the queue has space", async () => {
  const { wait, results, advance } = await queued({
    size: 2,
    maxWaiting: 2,
    range: 0,
    widenPerSecond: 0,
  });
  for (const [at, name] of [..."aabc"].entries()) await wait(name, at);
  await advance(500);
  expect(results).toEqual({ a: "ALREADY_WAITING", c: "QUEUE_FULL" });
});

test("if one drops while its room is made, the others wait on", async () => {
  const game = await queued({ size: 2, createRoom: () => slowTable() });
  const slowTable = () =>
    delay(game.clock, 1000, () =>
      game.server.rooms.get("lobby").server.createRoom({ kind: "table" }),
    );
  for (const name of "ab") await game.wait(name);
  await game.advance(500);
  await game.clients.b.close();
  await game.advance(2000);
  expect([game.matches(), game.clients.a.state.waiting]).toEqual([[], 1]);
  await game.wait("c");
  await game.advance(2000);
  expect(game.matches()).toEqual(["ac"]);
});

test("a passing failure to make a room is tried again, and any other is told", async () => {
  const errors = [];
  const createRoom = vi.fn(() => game.newTable());
  const game = await queued({ size: 1, createRoom }, { onError: (error) => errors.push(error) });
  const down = new RaskError("DIRECTORY_UNAVAILABLE", "Down.");
  const outcomeAfter = async (name, ms) => {
    await game.wait(name);
    await game.advance(ms);
    return game.results[name];
  };
  createRoom.mockRejectedValueOnce(down).mockRejectedValueOnce(down);
  expect(await outcomeAfter("a", 4000)).toMatch(/^~/);
  createRoom.mockRejectedValueOnce(new Refusal("CLOSED_TONIGHT"));
  expect(await outcomeAfter("b", 1000)).toBe("CLOSED_TONIGHT");
  createRoom.mockReturnValueOnce(new Promise(() => {}));
  expect(await outcomeAfter("c", 31_000)).toBe("SERVER_ERROR");
  createRoom.mockRejectedValue(down);
  expect(await outcomeAfter("d", 29_000)).toBeUndefined();
  await game.advance(4000);
  expect(game.results.d).toBe("SERVER_ERROR");
  expect(errors.map(({ code }) => code)).toEqual(["TIMEOUT", "DIRECTORY_UNAVAILABLE"]);
});

test("bad options are refused", async () => {
  const { wait, server } = await queued();
  await wait("a");
  const room = server.rooms.get("lobby");
  const make = (options) => createMatchmaker(room, { size: 2, createRoom() {}, ...options });
  for (const bad of [
    { size: 0 },
    { range: NaN },
    { widen: 1 },
    { createRoom: undefined },
    { maxWaiting: 1 },
  ]) {
    expect(() => make(bad)).toThrow(expect.objectContaining({ code: "BAD_OPTION" }));
  }
  for (const bad of [{ rating: NaN }, { party: "p" }, { partySize: 2 }, { elo: 1 }]) {
    expect(await outcomeOf(make().wait(room.players.get(1), bad))).toBe("BAD_OPTION");
  }
});
