import { defineGame, field, Refusal } from "@rask/server";
import { expect, test } from "vitest";
import { coded, upTo } from "../network/support.ts";
import { virtualGame } from "../support/virtual-game.ts";

const text = field.string({ maxBytes: 20_000 });
const game = defineGame({
  entities: { card: { face: field.string({ maxBytes: 500 }) } },
  events: { said: { text } },
  requests: {
    play: { args: { card: field.uint(8) }, result: { left: field.uint(8) } },
    say: { args: { text } },
  },
});
const never = () => new Promise(() => {});

async function seated(options, links) {
  const world = await virtualGame({ game, ...options });
  const seat = await world.join({ room: "r", ...links });
  const failureOf = (...args) => seat.client.request(...args).then(expect.unreachable, (it) => it);
  return { ...world, ...seat, failureOf };
}

test("a request gets its handler's result, and handlers start in order with events", async () => {
  const { client, room, player } = await seated();
  const started = [];
  room.onEvent("said", ({ text }) => started.push(text));
  room.onRequest("play", async ({ card }, asker) => {
    started.push(asker === player && card);
    await new Promise((resolve) => room.after(card * 100, resolve));
    return { left: card + 1 };
  });
  const slow = client.request("play", { card: 9 });
  client.send("said", { text: "between" });
  expect(await client.request("play", { card: 1 })).toEqual({ left: 2 });
  expect(await slow).toEqual({ left: 10 });
  expect(started).toEqual([9, "between", 1]);
});

test("a Refusal reaches the client with its reason, and is no fault of the server", async () => {
  const { room, failureOf } = await seated();
  room.onRequest("play", async () => {
    throw new Refusal("NOT_YOUR_TURN", "It is Ann's turn.");
  });
  expect(await failureOf("play", { card: 1 })).toMatchObject({
    code: "REFUSED",
    reason: "NOT_YOUR_TURN",
    message: "It is Ann's turn.",
  });
});

test("a Refusal that is returned is no success", async () => {
  const { room, failureOf } = await seated();
  room.onRequest("say", () => new Refusal("MUTED"));
  expect(await failureOf("say", { text: "" })).toMatchObject({ code: "REFUSED", reason: "MUTED" });
});

test.for([
  ["throws", () => JSON.parse("secret")],
  ["rejects", () => Promise.reject(new Error("secret"))],
  ["gives a wrong result", () => ({ left: "secret" })],
  ["refuses at too great a length", () => Promise.reject(new Refusal("secret".repeat(20_000)))],
])("a handler that %s is reported, and the client is told no more", async ([, handler]) => {
  const { client, room, received, errors, failureOf } = await seated({ expectsErrors: true });
  room.onRequest("play", handler);
  expect(await failureOf("play", { card: 1 })).toEqual(coded("SERVER_ERROR"));
  expect([errors.length, client.status]).toEqual([1, "connected"]);
  expect(Buffer.concat(received).length).toBeLessThan(500);
});

test("a request without a handler fails, and is reported once", async () => {
  const { room, errors, failureOf } = await seated({ expectsErrors: true });
  const remove = room.onRequest("play", never);
  expect(() => room.onRequest("play", never)).toThrow(coded("BAD_CALL"));
  remove();
  for (const card of [1, 2]) expect(await failureOf("play", { card })).toEqual(coded("NO_HANDLER"));
  expect(errors).toEqual([coded("NO_HANDLER", "play")]);
});

test("a wrong name or value rejects", async () => {
  const { failureOf } = await seated();
  expect(await failureOf("cheat", {})).toEqual(coded("UNKNOWN_NAME"));
  expect(await failureOf("play", { card: "ace" })).toEqual(coded("BAD_VALUE", "play.card"));
});

test("a timeout or a signal ends the wait but not the request", async () => {
  const { room, advance, failureOf } = await seated({}, { socket: { delayMs: 100 } });
  const played = [];
  room.onRequest("play", ({ card }) => ({ left: played.push(card) }));
  const controller = new AbortController();
  const { signal } = controller;
  expect(await failureOf("play", { card: 1 }, { timeoutMs: 50 })).toEqual(coded("TIMEOUT"));
  const aborted = failureOf("play", { card: 2 }, { signal });
  controller.abort();
  expect(await aborted).toEqual(coded("ABORTED"));
  expect(await failureOf("play", { card: 3 }, { signal })).toEqual(coded("ABORTED"));
  await advance(1000);
  expect(played).toEqual([1, 2]);
});

test("open requests fail when the seat ends", async () => {
  const { room, player, failureOf } = await seated();
  room.onRequest("play", () => (player.kick(), never()));
  expect(await failureOf("play", { card: 1 })).toEqual(coded("KICKED"));
});

test("a reloaded page does not take the answer that was meant for the page before", async () => {
  const { client, room, network, join, until, cut } = await seated();
  const answers = [];
  room.onRequest(
    "play",
    ({ card }) => new Promise((done) => answers.push(() => done({ left: card }))),
  );
  client.request("play", { card: 1 }).catch(() => {});
  await until(() => answers.length === 1);
  network.offline = true;
  cut(client);
  const reloaded = await join({ resumeToken: client.resumeToken });
  const second = reloaded.client.request("play", { card: 2 });
  await until(() => answers.length === 2);
  for (const answer of answers) answer();
  expect(await second).toEqual({ left: 2 });
});

test("an answer and an afterState event follow their state, and only the event holds others up", async () => {
  const limits = { maxSendBytesPerSecond: 20_000 };
  const { client, room, player, until } = await seated({ limits }, { lane: { loss: 0.2 } });
  const cards = upTo(60).map(() => room.spawn("card"));
  const deal = (letter) => cards.forEach((card) => (card.face = letter.repeat(400)));
  const dealt = (letter) =>
    [...client.entities.card.values()].filter(({ face }) => face[0] === letter);
  const heard = [];
  client.onEvent("said", ({ text }) => heard.push(dealt(text).length));
  room.onRequest("say", ({ text }) => {
    deal(text);
    room.after(200, () => player.send("said", { text }));
  });
  await client.request("say", { text: "a" });
  expect(dealt("a")).toHaveLength(60);
  expect(heard[0]).toBeLessThan(60);

  deal("b");
  room.broadcast("said", { text: "b" }, { afterState: true });
  player.send("said", { text: "b" });
  await until(() => heard.length === 3);
  expect(heard.slice(1)).toEqual([60, 60]);
});

test("more than maxPendingRequests at once are turned down, and their player stays", async () => {
  const { client, room, failureOf } = await seated({ limits: { maxPendingRequests: 2 } });
  room.onRequest("play", never);
  for (const card of [1, 2]) client.request("play", { card }).catch(() => {});
  const failure = await failureOf("play", { card: 3 });
  expect(failure).toEqual(coded("TOO_MANY_REQUESTS", "maxPendingRequests"));
  expect(client.status).toBe("connected");
});

test("what a handler sends after an await slows the asker, and closes no listener", async () => {
  const { client, room, join, advance } = await seated();
  const listener = await join({ room: "r" });
  let heard = 0;
  listener.client.onEvent("said", () => heard++);
  room.onRequest("play", async () => {
    await new Promise((resolve) => room.after(50, resolve));
    listener.player.send("said", { text: "x".repeat(1000) });
    return { left: 0 };
  });
  client.on("tick", () => upTo(25).map((card) => client.request("play", { card }).catch(() => {})));
  await advance(5000);
  expect(heard).toBeGreaterThan(400);
  expect([listener.client.status, room.players.size]).toEqual(["connected", 2]);
});
