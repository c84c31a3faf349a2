// A save of format 1, as a server wrote it. Every later release must open it whole.
import { readFileSync } from "node:fs";
import { defineGame, field, readSave } from "@rask/server";
import { expect, test, vi } from "vitest";
import { join, serve } from "../support/real-game.ts";
import { game } from "./version-1/game.ts";

const SAVE = readFileSync(new URL("version-1/room.save", import.meta.url));
const resumeToken = "rMEklHtQ7pBKlPN3OQ3h6gAXUy43kyaH.0.cave";
const DATA = {
  deck: [3, undefined, Infinity],
  seen: new Set(["a"]),
  stakes: new Map([[2, 10n]]),
  since: new Date(0),
};

async function restored(context, kind) {
  const done = async () => true;
  const store = {
    open: done,
    take: async () => SAVE,
    write: done,
    release: done,
    remove: done,
    close: done,
  };
  const [bids, loadRoom] = [[], vi.fn()];
  const onRoom = (room) => room.onRequest("bid", ({ amount }) => ({ total: bids.push(amount) }));
  const logger = { debug() {}, info() {}, warn: vi.fn() };
  const { server, url } = await serve(context, {
    store,
    logger,
    kinds: { table: { loadRoom, onRoom, ...kind } },
  });
  const client = await join(context, url, { game: kind.game, resumeToken, reconnect: false });
  const said = await new Promise((resolve) => client.onEvent("say", resolve));
  return { room: server.rooms.get("cave"), client, said, bids, loadRoom, logger };
}

test("it opens whole under its own definition", async (context) => {
  const { room, client, said, bids, loadRoom } = await restored(context, { game });
  expect(loadRoom.mock.calls).toEqual([
    [{ name: "cave", metadata: { stake: 5 }, options: { map: "cave" } }],
  ]);
  expect(room).toMatchObject({
    kind: "table",
    capacity: 4,
    keepAliveMs: Infinity,
    persistent: true,
    restored: true,
  });
  expect([room.data, room.tick >= 20, said, bids]).toEqual([
    DATA,
    true,
    { text: "See you soon." },
    [9],
  ]);
  expect(room.players.get(2)).toMatchObject({
    user: { name: "Ada" },
    params: { name: "Ada" },
    groups: new Set(["red"]),
    state: { x: 1, y: 2, status: 3 },
    streak: 2,
  });
  expect({ ...client.state }).toEqual({
    round: 7,
    log: ["Grüße"],
    top: { suit: "spades", rank: 9 },
  });
  const { hand, ...hero } = client.entities.hero.get(4);
  expect([...hand]).toEqual([[2, { suit: "hearts", rank: 12 }]]);
  expect(hero).toEqual({
    position: { x: 12.5, y: Math.fround(0.1) },
    gold: 200,
    badge: Uint8Array.of(0, 255),
    notes: { $: "text", list: [1] },
    target: 3,
  });
  expect([client.entities.chest.get(3).open, room.entities.hero.get(4).cooldown]).toEqual([
    true,
    3,
  ]);
  // Player 1 has left, so what it is given goes at once.
  expect([room.spawn("chest", { owner: 1 }).id, room.entities.chest.size]).toEqual([5, 1]);
});

test("it opens under a definition with added, removed and wider fields", async (context) => {
  const card = field.struct({
    suit: field.enum(["clubs", "hearts", "spades"]),
    rank: field.uint(8),
    foil: field.bool(),
  });
  const wider = defineGame({
    ...game,
    state: {
      round: field.int(32),
      top: field.optional(card),
      weather: field.enum(["sun", "rain"]),
    },
    entities: {
      hero: {
        position: field.struct({ x: field.float64(), y: field.float64(), z: field.uint(8) }),
        gold: field.optional(field.uint(32)),
        hand: field.map(field.uint(8), card, { maxSize: 40 }),
        cooldown: field.uint(8),
      },
    },
    events: { alarm: {}, say: { text: field.string({ maxBytes: 200 }), loud: field.bool() } },
  });
  const { client, said, logger } = await restored(context, { game: wider });
  expect({ ...client.state }).toEqual({
    round: 7,
    top: { suit: "spades", rank: 9, foil: false },
    weather: "sun",
  });
  const hero = client.entities.hero.get(4);
  expect(hero).toMatchObject({
    position: { x: 12.5, y: Math.fround(0.1), z: 0 },
    gold: 200,
    cooldown: 3,
  });
  expect([hero.hand.get(2), said]).toEqual([
    { suit: "hearts", rank: 12, foil: false },
    { text: "See you soon.", loud: false },
  ]);
  expect(logger.warn.mock.calls).toEqual([[{}, expect.stringContaining('no entity "chest"')]]);
});

test("it opens through migrate", async (context) => {
  const renamed = defineGame({
    ...game,
    entities: { fox: { silver: field.uint(16) }, chest: game.entities.chest },
  });
  function migrate({ entities, data, seats }) {
    const hero = entities.find(({ type }) => type === "hero");
    Object.assign(hero, { type: "fox", fields: { silver: hero.fields.gold * 100 } });
    seats[0].user.level = data.version = 2;
  }
  const { room, client } = await restored(context, { game: renamed, migrate });
  expect([
    client.entities.fox.get(4).silver,
    room.data.version,
    room.players.get(2).user.level,
  ]).toEqual([20_000, 2, 2]);
});

test("it reads the same with a byte order mark, CRLF and no last line feed", () => {
  const edited = `\ufeff${SAVE.toString().trimEnd().replaceAll("\n", "\r\n")}`;
  expect(readSave(Buffer.from(edited))).toEqual(readSave(SAVE));
});

test("readSave gives what it holds, without what is Rask's own", () => {
  const { entities, ...save } = readSave(SAVE);
  expect(entities[1]).toMatchObject({
    type: "hero",
    id: 4,
    owner: 2,
    group: "red",
    priority: 4,
    properties: { cooldown: 3 },
  });
  expect(save).toEqual({
    name: "cave",
    kind: "table",
    version: 1,
    status: "stopped",
    tick: 20,
    savedAt: expect.any(Date),
    state: expect.objectContaining({ round: 7 }),
    data: DATA,
    seats: [
      { id: 2, spectator: false, user: { name: "Ada" }, params: { name: "Ada" }, groups: ["red"] },
    ],
  });
});
