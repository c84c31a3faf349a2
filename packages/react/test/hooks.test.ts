import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { openPage } from "../../../test/browser/page.ts";
import { serve } from "../../../test/support/real-game.ts";
import { virtualGame } from "../../../test/support/virtual-game.ts";
import { useConnection, useEntities } from "../src/index.ts";
import { game } from "./game.ts";

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL("page.tsx", import.meta.url))],
  tsconfig: fileURLToPath(new URL("../../../tsconfig.base.json", import.meta.url)),
  jsx: "automatic",
  bundle: true,
  write: false,
});

/** A page and a server whose heroes move in every tick. Any complaint of React's fails the test. */
async function setUp(context, options) {
  const page = await openPage(context);
  const [complaints, seats] = [[], []];
  page.on("console", (line) => line.type() === "error" && complaints.push(line.text()));
  context.onTestFinished(() => expect(complaints).toEqual([]));
  await page.addScriptTag({ content: outputFiles[0].text });
  function onRoom(room) {
    room.state.round = 1;
    room.on("join", (player) => {
      seats.push(`${player.params.name} joins ${room.name}`);
      player.send("hello", {});
    });
    room.on("leave", (player) => seats.push(`${player.params.name} leaves ${room.name}`));
    room.on("tick", () => {
      room.state.clock = room.tick;
      for (const hero of room.entities.hero.values()) hero.x++;
    });
  }
  const { url, server } = await serve(context, { game, onRoom, ...options });
  const shown = (id) => page.evaluate((id) => document.getElementById(id)?.textContent, id);
  return {
    page,
    server,
    seats,
    render: (view, props) => page.evaluate((args) => render(...args), [view, { url, ...props }]),
    sees: (id, value) => expect.poll(() => shown(id)).toBe(JSON.stringify(value) ?? "none"),
    /** The components that have rendered through a change, and the ten ticks after it. */
    async rendersOf(room, change) {
      const before = await page.evaluate(() => ({ ...commits }));
      const tick = room.tick + 10;
      change();
      await expect.poll(async () => Number(await shown("clock"))).toBeGreaterThan(tick);
      const after = Object.entries(await page.evaluate(() => commits));
      const counts = after.map(([name, count]) => [name, count - (before[name] ?? 0)]);
      return Object.fromEntries(counts.filter(([name, count]) => count > 0 && name !== "clock"));
    },
  };
}

const ann = (room) => ({ options: { room, params: { name: "Ann" } } });

test("a mount joins once, other options join anew, and an unmount leaves", async (context) => {
  const { render, sees, seats } = await setUp(context);
  await render("Game", { url: undefined });
  await sees("status", "idle");
  await render("Game", ann("a"));
  await sees("round", 1);
  await sees("hellos", 1);
  await render("Game", { ...ann("a"), id: 7 });
  await sees("status", "connected");
  await render("Game", ann("b"));
  await expect.poll(() => seats).toHaveLength(3);
  await render("Nothing");
  await expect
    .poll(() => seats.toSorted())
    .toEqual(["Ann joins a", "Ann joins b", "Ann leaves a", "Ann leaves b"]);
});

test("a ticket, which is good once, survives strict mode", async (context) => {
  const { render, sees, server } = await setUp(context);
  const ticket = await (await server.createRoom({ name: "a" })).reserve({});
  await render("Game", { options: { ticket } });
  await sees("status", "connected");
});

test("a refusal, a drop and a kick show in the status", async (context) => {
  const { page, render, sees, server } = await setUp(context);
  await render("Game", { options: { room: "a", create: false } });
  await sees("status", "closed ROOM_NOT_FOUND");

  await page.evaluate(() => {
    globalThis.WebSocket = class extends WebSocket {
      constructor(...args) {
        super(...args);
        globalThis.socket = this;
      }
    };
    const note = () => statuses.push(document.getElementById("status").textContent);
    globalThis.statuses = [];
    new MutationObserver(note).observe(document.getElementById("status"), {
      subtree: true,
      childList: true,
      characterData: true,
    });
  });
  await render("Game", ann("a"));
  await sees("status", "connected");
  await page.evaluate(() => socket.close(4005));
  await page.waitForFunction(() => statuses.length >= 4);
  const [player] = server.rooms.get("a").players.values();
  player.kick("Enough.");
  await sees("status", "closed KICKED");
  await sees("round", 1);
  expect(await page.evaluate(() => statuses.map((text) => JSON.parse(text)))).toEqual([
    "connecting",
    "connected",
    "reconnecting TIMEOUT",
    "connected",
    "closed KICKED",
  ]);
});

test("a component renders only when what it selected has changed", async (context) => {
  const { render, sees, server, rendersOf } = await setUp(context);
  await render("Game", ann("a"));
  await sees("one", undefined);
  const room = server.rooms.get("a");
  const [first, second] = [1, 2].map((score) => room.spawn("hero", { score }));
  await render("Game", { ...ann("a"), id: first.id });
  await sees("one", 1);
  await sees("scores", [{ score: 1 }, { score: 2 }]);

  expect(await rendersOf(room, () => {})).toEqual({});
  expect(await rendersOf(room, () => room.state.round++)).toEqual({ round: 1 });
  expect(await rendersOf(room, () => second.score++)).toEqual({ scores: 1 });
  expect(await rendersOf(room, () => first.score++)).toEqual({ scores: 1, one: 1 });
  const skills = `skills${second.id}`;
  expect(await rendersOf(room, () => second.skills.set("fire", 2))).toEqual({ [skills]: 1 });
  await sees(skills, [["fire", 2]]);

  await render("Game", { ...ann("a"), id: second.id });
  await sees("one", 3);
  await render("Game", { ...ann("a"), id: second.id, field: "owner" });
  await sees("one", undefined);
  const [player] = room.players.keys();
  second.owner = player;
  await sees("one", player);
  second.look = Uint8Array.of(5);
  await render("Game", { ...ann("a"), id: second.id, field: "look" });
  await sees("one", { 0: 5 });
  expect(await rendersOf(room, () => room.despawn(second))).toEqual({ scores: 1, one: 1 });
  await sees("one", undefined);
  await sees("scores", [{ score: 2 }]);
});

test("the room list is live, tells why it has ended, and stops at an unmount", async (context) => {
  const authenticate = ({ token }) => token === "good";
  const { render, sees, server } = await setUp(context, { authenticate });
  await render("Lobby", { options: { token: "bad" } });
  await sees("rooms", "UNAUTHORIZED");
  await render("Lobby", { options: { token: "good" } });
  await sees("rooms", []);
  await server.createRoom({ name: "a" });
  await sees("rooms", ["a"]);
  expect(server.stats().watchers).toBe(1);
  await render("Nothing");
  await expect.poll(() => server.stats().watchers).toBe(0);
});

test("rendering on a server joins nothing", () => {
  const Status = () => useConnection("ws://test.invalid").status;
  expect(renderToStaticMarkup(createElement(Status))).toBe("connecting");
});

test("an unknown entity type is an error that names it", async () => {
  const { client } = await (await virtualGame({ game })).join();
  const Ghosts = () => useEntities(client, "ghost").length;
  expect(() => renderToStaticMarkup(createElement(Ghosts))).toThrow(
    expect.objectContaining({ code: "BAD_CALL", message: expect.stringContaining('"ghost"') }),
  );
});
