import { LossDetector } from "@rask/loss-detector";
import * as codec from "@rask/protocol-codec";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { plainClient, serve } from "../support/real-game.ts";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  state: { secret: field.uint(8) },
  entities: { coin: { x: field.uint(8) } },
  events: { hello: {} },
});
const coded = (code, message) => expect.objectContaining({ code, ...(message && { message }) });

/** Records what a client hears, in order. */
const hearing = (heard) => (client) => {
  for (const name of ["state", "spawn", "join", "leave"]) client.on(name, () => heard.push(name));
  client.onEvent("hello", () => heard.push("hello"));
  client.on("close", ({ code, message }) => heard.push(`${code}: ${message}`));
};

test.for([
  ["a kick", "KICKED", (player) => player.kick("No.")],
  ["a kick after an await", "KICKED", async (player) => (await null, player.kick("No."))],
  ["a close", "ROOM_CLOSED", (_, room) => room.close("No.")],
])("after %s in a join listener, the client learns only the reason", async ([, code, refuse]) => {
  const { join, advance } = await virtualGame({ game });
  const { room } = await join();
  room.state.secret = 7;
  room.spawn("coin");
  room.on("join", (player) => (player.send("hello", {}), refuse(player, room)));
  const heard = [];
  await join({ listen: hearing(heard) });
  await advance(500);
  expect(heard).toEqual([`${code}: No.`]);
});

test("a plain client that is kicked on joining is not shown the other player", async (context) => {
  const { url, server } = await serve(context);
  (await plainClient(context, `${url}/r`)).sendState(1, 2, 3);
  await expect
    .poll(() => [...(server.rooms.get("r")?.players.values() ?? [])][0]?.state?.x)
    .toBe(1);
  server.rooms.get("r").on("join", (player) => player.kick("No."));
  const { closed, messages } = await plainClient(context, `${url}/r`);
  expect([await closed, messages]).toEqual([{ code: 4016, reason: "No." }, []]);
});

test("a join listener that runs on for a whole game can still end it with an event", async () => {
  const onRoom = (room) =>
    room.on("join", async (player) => {
      await new Promise((resolve) => room.after(200, resolve));
      player.send("hello", {});
      player.kick("Over.");
    });
  const { join, advance } = await virtualGame({ game, onRoom });
  const heard = [];
  await join({ listen: hearing(heard) });
  await advance(500);
  expect(heard.slice(-2)).toEqual(["hello", "KICKED: Over."]);
});

test("the others never hear of a player who is kicked on joining", async () => {
  const { join, advance } = await virtualGame({ game });
  const { room, client } = await join();
  await advance(200);
  const heard = [];
  hearing(heard)(client);
  room.on("join", (player) => player.kick());
  room.on("join", ({ id }) => room.spawn("coin", { owner: id }));
  await join();
  await advance(200);
  expect([heard, room.entities.coin.size]).toEqual([[], 0]);
});

test.for([{}, { room: "r" }, { room: "r", match: { mode: "duel" } }])(
  "a room that closes in onRoom gives its reason (%j)",
  async (options) => {
    const onRoom = (room) => room.close("No such table");
    const { join, server, clock } = await virtualGame({ onRoom });
    await expect(join(options)).rejects.toEqual(coded("ROOM_CLOSED", "No such table"));
    clock.advance(1000);
    expect([server.rooms.size, clock.pendingTimers]).toEqual([0, 0]);
  },
);

test("nothing stays with an owner who has left", async () => {
  const { join, advance, until } = await virtualGame({ game });
  const [{ room, client }, gone] = [await join(), await join()];
  const [given, inherited] = [room.spawn("coin"), room.spawn("coin", { owner: gone.client.id })];
  room.on("leave", () => (inherited.owner = client.id));
  await until(gone.client.close());
  await advance(100);

  const late = room.spawn("coin", { owner: gone.client.id });
  late.x = 5;
  given.owner = gone.client.id;
  // A game may mark its bots with numbers that no player has had.
  const bots = room.spawn("coin", { owner: gone.client.id + 32 });
  expect([...room.entities.coin.keys()]).toEqual([inherited.id, bots.id]);
  await advance(200);
  expect([...client.entities.coin.keys()]).toEqual([inherited.id, bots.id]);
});

test.for(["join", "away", "back"])(
  "after a kick in %s, all its listeners run before leave, and close comes last",
  async (notice) => {
    const log = [];
    function onRoom(room) {
      room.on(notice, (player) => player.kick());
      room.on("leave", () => room.close());
      for (const name of [notice, "leave", "close"]) room.on(name, () => log.push(name));
    }
    const { join, advance, cut } = await virtualGame({ onRoom });
    const { client } = await join();
    if (notice !== "join") cut(client);
    await advance(2000);
    expect(log).toEqual([notice, "leave", "close"]);
  },
);

test.for([
  ["a close", ({ room }) => room.close()],
  ["a kick of each", ({ room }) => room.players.forEach((player) => player.kick())],
  ["a shutdown", ({ server }) => void server.close()],
])("%s asks the interest no more than a tick does", async ([, end]) => {
  const { join, clock, server } = await virtualGame({ game, roomCapacity: 10 });
  const players = await Promise.all(Array.from({ length: 10 }, () => join()));
  const { room } = players[0];
  const coins = Array.from({ length: 20 }, () => room.spawn("coin"));
  let questions = 0;
  room.setInterest((_, __, coin) => ++questions && coin.x < 100);
  clock.advance(200);
  questions = 0;
  coins.forEach((coin, at) => (coin.x = at < 5 ? 1 : 100));
  end({ room, server });
  expect(questions).toBe(10 * 20);
  clock.advance(200);
  for (const { client } of players) {
    expect([...client.entities.coin.values()].map(({ x }) => x)).toEqual([1, 1, 1, 1, 1]);
  }
});

test("what is hidden around a kick stays hidden from those who remain", async () => {
  const { join, clock } = await virtualGame({ game });
  const [{ room, client }, other] = [await join(), await join()];
  const coin = room.spawn("coin");
  room.setInterest(() => coin.x === 0);
  clock.advance(200);
  const copy = client.entities.coin.get(coin.id);
  coin.x = 9;
  other.player.kick();
  clock.advance(200);
  expect([copy.x, client.entities.coin.size]).toEqual([0, 0]);
});

/** A game in which one method of an injected part throws at the server, while `broken.part` names it. */
async function withParts() {
  const broken = { part: undefined };
  const failing = (name, run) =>
    function (...args) {
      if (broken.part === name) throw new Error(name);
      return run.apply(this, args);
    };
  const plainDetector = (handler, options) => new LossDetector(handler, options);
  const log = [];
  const running = await virtualGame({
    game,
    roomCapacity: 3,
    expectsErrors: true,
    codec: { ...codec, encode: failing("encode", codec.encode) },
    createLossDetector: failing("createLossDetector", (...args) => {
      const detector = plainDetector(...args);
      for (const name of ["addPeer", "removePeer", "enqueueData"]) {
        detector[name] = failing(name, detector[name]);
      }
      return detector;
    }),
    onRoom(room) {
      for (const name of ["join", "leave", "close"]) room.on(name, () => log.push(name));
    },
  });
  const join = (more) => running.join({ codec, createLossDetector: plainDetector, ...more });
  return { ...running, join, broken, log };
}

test.for(["createLossDetector", "addPeer", "encode"])(
  "when %s throws for a new session, no trace of its seat stays",
  async (part) => {
    const { join, advance, broken, log, errors, server } = await withParts();
    const { client, room } = await join();
    await advance(200);
    const heard = [];
    hearing(heard)(client);
    broken.part = part;
    await expect(join()).rejects.toEqual(coded("SERVER_ERROR"));
    broken.part = undefined;
    await advance(500);
    expect([heard, log, errors]).toEqual([[], ["join"], [new Error(part)]]);
    expect([client.seats.size, room.players.size, server.stats().players]).toEqual([1, 1, 1]);
  },
);

test("when a part throws for a resumed session, the player leaves", async () => {
  const { join, advance, broken, log } = await withParts();
  const [ann, bob] = [await join(), await join()];
  broken.part = "createLossDetector";
  await expect(join({ resumeToken: bob.client.resumeToken })).rejects.toEqual(
    coded("SERVER_ERROR"),
  );
  await advance(500);
  expect([log, ann.client.seats.size]).toEqual([["join", "join", "leave"], 1]);
});

test.for(["enqueueData", "removePeer"])(
  "when %s throws as a room closes, all are still closed",
  async (part) => {
    const { join, advance, broken, log, errors, server } = await withParts();
    const [ann, bob] = [await join(), await join()];
    ann.room.spawn("coin");
    broken.part = part;
    ann.room.close();
    await advance(500);
    expect([ann.client.status, bob.client.status]).toEqual(["closed", "closed"]);
    expect([log.slice(2), server.rooms.size]).toEqual([["leave", "leave", "close"], 0]);
    expect(errors).toEqual([new Error(part), new Error(part)]);
  },
);

test("a seat whose detector throws as its connection drops is not kept", async () => {
  const { join, advance, broken, log, cut } = await withParts();
  const [, bob] = [await join(), await join()];
  broken.part = "removePeer";
  cut(bob.client);
  await advance(2000);
  expect([log.slice(2), bob.client.status]).toEqual([["leave"], "closed"]);
});

test("when a part throws in a tick, the game gets the exception and the client does not", async () => {
  const { join, advance, broken, log, errors } = await withParts();
  const heard = [];
  const { room } = await join({ listen: hearing(heard) });
  room.spawn("coin");
  broken.part = "enqueueData";
  await advance(500);
  expect([log, errors]).toEqual([["join", "leave", "close"], [new Error("enqueueData")]]);
  expect(heard.at(-1)).toMatch(/^SERVER_ERROR: (?!.*enqueueData)/);
});
