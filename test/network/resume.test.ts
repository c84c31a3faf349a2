import { connect } from "@rask/client";
import { expect, test } from "vitest";
import { join as joinReal, plainClient, serve } from "../support/real-game.ts";
import { cutSilently, virtualGame } from "../support/virtual-game.ts";
import {
  closedWith,
  closeOf,
  coded,
  counted,
  game,
  hello,
  rawClient,
  startTcpRelay,
  upTo,
} from "./support.ts";

const LANE = { delayMs: 10 };

/** Two players, and what the room and each of them is told about the first. */
async function pair({ lane, limits, seed } = {}) {
  const world = await virtualGame({ game, limits }, seed);
  const [ann, bob] = [await world.join({ lane }), await world.join()];
  await world.advance(500);
  const told = { room: [], ann: [], bob: [] };
  for (const name of ["away", "back", "leave"]) {
    ann.room.on(name, (_, cause) => told.room.push(cause ?? name));
    bob.client.on(name, () => told.bob.push(name));
  }
  for (const name of ["reconnecting", "reconnected"])
    ann.client.on(name, () => told.ann.push(name));
  ann.client.on("close", ({ code }) => told.ann.push(code));
  return { ...world, ...ann, bob, told };
}

test("a player who comes back keeps its id and gets the current state", async () => {
  const { client, network, room, player, told, until, advance, join } = await pair();
  const [stays, goes] = [room.spawn("coin"), room.spawn("coin")];
  await until(() => client.entities.coin.size === 2);
  network.offline = true;
  network.websocket.cut();
  room.despawn(goes);
  stays.x = 5;
  room.state.score = 7;
  client.setState({ x: 9, y: 0, status: 0 });
  await advance(5000);
  await expect(join({ room: room.name })).rejects.toEqual(coded("ROOM_FULL"));

  network.offline = false;
  await until(() => told.bob.length === 2 && player.state?.x === 9 && client.state.score === 7);
  expect([...client.entities.coin.values()]).toEqual([{ x: 5, label: "" }]);
  expect(room.players.get(client.id)).toBe(player);
  expect(told).toEqual({
    room: ["away", "back"],
    bob: ["away", "back"],
    ann: ["reconnecting", "reconnected"],
  });
});

test.for(upTo(6))("each event arrives once, both ways, through cuts (seed %i)", async (seed) => {
  const lane = seed % 2 ? { delayMs: 15, loss: 0.1, duplicate: 0.05, reorder: 0.05 } : undefined;
  const limits = { silenceMs: 1500 };
  const { client, network, room, player, until, advance } = await pair({ lane, limits, seed });
  const [up, down] = [counted(room), counted(client)];
  for (const n of upTo(1500)) {
    for (const end of [client, player]) {
      end.send("count", { n });
      if (n % 90 === 0) end.send("chat", { text: "x".repeat(20_000) });
    }
    const isCut = n % (181 + seed) === 0;
    if (isCut && n % 3 === 1) cutSilently(network);
    else if (isCut) network.websocket.cut();
    await advance(10);
  }
  await until(() => up.length >= 1500 && down.length >= 1500);
  expect([up, down]).toEqual([upTo(1500), upTo(1500)]);
});

test("a player who stays away too long is gone, and is told so", async () => {
  const { network, told, until, room } = await pair({
    limits: { silenceMs: 2000, resumeMs: 3000 },
  });
  network.offline = true;
  cutSilently(network);
  await until(() => told.bob.length === 2 && told.ann.length === 2);
  expect(told).toEqual({
    room: ["away", "SEAT_GONE"],
    bob: ["away", "leave"],
    ann: ["reconnecting", "SEAT_GONE"],
  });
  expect(room.players.size).toBe(1);
});

test("a player whose backlog filled while it was away is not made a new player", async () => {
  const { network, player, told, until, room } = await pair({ limits: { maxBacklogBytes: 5000 } });
  network.websocket.cut();
  upTo(3).forEach(() => player.send("chat", { text: "x".repeat(2000) }));
  await until(() => told.ann.length === 2);
  expect(told).toMatchObject({
    room: ["away", "BACKLOG_FULL"],
    ann: ["reconnecting", "SEAT_GONE"],
  });
  expect(room.players.size).toBe(1);
});

test("only the holder of a seat's token gets it", async () => {
  const { client, join, told } = await pair();
  const token = client.resumeToken;
  const wrong = [
    (token[0] === "A" ? "B" : "A") + token.slice(1),
    token.slice(1),
    `${token.split("~")[0]}other`,
    "?",
  ];
  for (const resume of wrong) {
    await expect(join({ resumeToken: resume })).rejects.toEqual(coded("SEAT_GONE"));
  }
  expect(told).toEqual({ room: [], ann: [], bob: [] });
});

test("a reloaded page gets its seat, its position and the events that it missed", async () => {
  const { client, network, room, player, join, until } = await pair();
  const [up, before] = [counted(room), counted(client)];
  room.spawn("coin", { x: 3 });
  client.setState({ x: 8, y: 0, status: 0 });
  for (const end of [client, player]) end.send("count", { n: 0 });
  await until(() => up.length + before.length === 2);
  network.offline = true;
  network.websocket.cut();
  player.send("count", { n: 1 });

  let after, position;
  const listen = (client) => {
    after = counted(client);
    client.on("correction", (state) => (position = state));
  };
  const again = await join({ resumeToken: client.resumeToken, listen });
  again.client.send("count", { n: 1 });
  await until(() => up.length === 2 && after.length > 0 && position);
  expect([again.player, up, after, position.x]).toEqual([player, [0, 1], [1], 8]);
  expect([...again.client.entities.coin.values()]).toEqual([{ x: 3, label: "" }]);
});

test("a deliberate close frees the seat at once, and its token with it", async () => {
  const { client, told, advance, join } = await pair();
  void client.close();
  await advance(100);
  expect(told).toEqual({ room: ["CLOSED"], bob: ["leave"], ann: ["CLOSED"] });
  await expect(join({ resumeToken: client.resumeToken })).rejects.toEqual(coded("SEAT_GONE"));
});

test.for([undefined, LANE])("events sent just before a close arrive (lane %j)", async (lane) => {
  const { client, room, told, until } = await pair({ lane });
  const heard = counted(room);
  for (const n of upTo(3000)) client.send("count", { n });
  void client.close();
  await until(() => told.room.length > 0);
  expect([heard, told.room]).toEqual([upTo(3000), ["CLOSED"]]);
});

test.for([
  ["KICKED", undefined],
  ["KICKED", LANE],
  ["ROOM_CLOSED", undefined],
  ["ROOM_CLOSED", LANE],
])("events sent just before %s arrive (lane %j)", async ([code, lane]) => {
  const { client, room, player, until } = await pair({ lane });
  const heard = counted(client);
  // The first event names an entity whose spawn is still on its way.
  const coin = room.spawn("coin");
  const { tick } = room;
  await until(() => room.tick > tick);
  const late = room.spawn("coin");
  const found = [];
  client.onEvent("found", (event) => found.push(client.entities.coin.has(event.coin)));
  for (const { id } of [coin, late]) player.send("found", { coin: id });
  room.state.score = 9;
  for (const n of upTo(3000)) player.send("count", { n });
  if (code === "KICKED") player.kick("Bye.");
  else room.close("Bye.");
  expect(await until(closeOf(client))).toEqual(coded(code, "Bye."));
  expect([heard, found, client.state.score]).toEqual([upTo(3000), [true, true], 9]);
});

test("the others miss no change that is made around a kick", async () => {
  const { room, player, bob, advance } = await pair();
  const [before, after] = [room.spawn("coin"), room.spawn("coin")];
  await advance(500);
  before.x = 1;
  player.kick();
  after.x = 2;
  await advance(500);
  expect([...bob.client.entities.coin.values()].map(({ x }) => x)).toEqual([1, 2]);
});

test("a player can be kicked from inside the room's interest", async () => {
  const { room, player, bob, told, until } = await pair();
  room.setInterest((viewer) => (viewer === player && player.kick(), true));
  room.spawn("coin");
  await until(() => told.ann.length > 0 && bob.client.entities.coin.size === 1);
  expect(told.ann).toEqual(["KICKED"]);
});

test("an attempt to resume that arrives after a later one leaves that one alone", async (context) => {
  const { url, server } = await serve(context, { game });
  const { room, secret } = (await rawClient(context, url)).welcome;
  const [early, later] = [
    await plainClient(context, url, ["rask.1"]),
    await plainClient(context, url, ["rask.1"]),
  ];
  later.socket.send(hello({ purpose: 1, room, secret, attempt: 2 }));
  await expect.poll(() => later.messages.length).toBeGreaterThan(0);
  early.socket.send(hello({ purpose: 1, room, secret, attempt: 1 }));
  expect(await early.closed).toEqual(closedWith(4005, "later attempt"));
  expect(server.stats()).toMatchObject({ connections: 1, players: 1, playersAway: 0 });
});

test("a client takes its seat over while its old socket still looks alive", async (context) => {
  const { port, server } = await serve(context, { game });
  const relay = await startTcpRelay(context, port);
  const client = await joinReal(context, relay.url, { game });
  const room = server.rooms.get(client.room);
  const [up, down] = [counted(room), counted(client)];
  let aways = 0;
  room.on("away", () => aways++);
  relay.cutClientEnd();
  for (const end of [client, room.players.get(client.id)]) end.send("count", { n: 1 });
  await expect.poll(() => [up, down]).toEqual([[1], [1]]);
  expect(aways).toBe(0);
  expect(server.stats()).toMatchObject({ connections: 1, players: 1, refusals: { REPLACED: 1 } });
});

test("a second tab with the token replaces the first, which does not fight back", async (context) => {
  const { url } = await serve(context, { authenticate: ({ token }) => token });
  const first = await joinReal(context, url, { token: "ann" });
  const closed = closeOf(first);
  const second = await joinReal(context, url, { resumeToken: first.resumeToken });
  expect([second.id, await closed]).toEqual([first.id, coded("REPLACED")]);
  await second.close();
  await expect(connect(url, { resumeToken: first.resumeToken })).rejects.toEqual(
    coded("SEAT_GONE"),
  );
});

test("the page before a reload cannot take the seat back", async () => {
  const { join, until, advance } = await virtualGame({ game });
  const before = await join();
  let reason;
  before.client.on("close", (error) => (reason = error));
  before.network.offline = true;
  before.network.websocket.cut();
  const after = await join({ resumeToken: before.client.resumeToken });
  before.network.offline = false;
  await until(() => reason);
  expect(reason).toEqual(coded("REPLACED"));

  after.network.websocket.cut();
  await advance(2000);
  expect([after.client.status, after.client.id]).toEqual(["connected", before.client.id]);
});
