import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { connect, listRooms } from "@rask/client";
import { createServer, defineGame, field } from "@rask/server";
import { describe, expect, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { memoryDirectory } from "../packages/server/src/directory/memory-directory.ts";
import { times } from "./admission/support.ts";
import { loopbackCertificate } from "./support/certificate.ts";
import { join, plainClient, serve } from "./support/real-game.ts";

const expectRefusal = (joining, code) => expect(joining).rejects.toMatchObject({ code });
const namesOf = async (...args) => (await listRooms(...args)).map(({ name }) => name).sort();
const sizesOf = (server) => [...server.rooms.values()].map((room) => room.players.size).sort();

describe("a room's settings", () => {
  test("are listed as they change, until the room closes", async (context) => {
    const { server, url } = await serve(context, {
      onRoom: (room) => Object.assign(room, { metadata: { map: "Åre 🏔", level: 1 }, capacity: 5 }),
    });
    expect(await listRooms(url)).toEqual([]);
    const client = await join(context, url, { room: "piste" });
    const listing = { name: "piste", players: 1, capacity: 5, locked: false };
    expect(await listRooms(url)).toEqual([{ ...listing, metadata: { map: "Åre 🏔", level: 1 } }]);

    Object.assign(server.rooms.get("piste"), { metadata: { ranked: true }, locked: true });
    expect(await listRooms(url)).toEqual([
      { ...listing, locked: true, metadata: { ranked: true } },
    ]);
    await client.close();
    await expect.poll(() => listRooms(url)).toEqual([]);
  });

  test("are refused if they are wrong, and the old ones stay", async (context) => {
    const { server, url } = await serve(context);
    await join(context, url, { room: "hall" });
    const room = server.rooms.get("hall");
    for (const metadata of [{ deep: {} }, { n: NaN }, { long: "x".repeat(1024) }, [], null]) {
      expect(() => (room.metadata = metadata)).toThrow(/Metadata must be/);
    }
    expect(() => (room.capacity = 0)).toThrow(/capacity must be/);
    expect(await listRooms(url)).toMatchObject([{ metadata: {}, capacity: 2 }]);
  });

  test("its own capacity counts, and lowering it sends nobody away", async (context) => {
    const { server, url } = await serve(context, { onRoom: (room) => (room.capacity = 3) });
    const [first] = await times(3, () => join(context, url, { room: "trio" }));
    await expectRefusal(connect(url, { room: "trio" }), "ROOM_FULL");

    server.rooms.get("trio").capacity = 2;
    await first.close();
    await expect.poll(() => sizesOf(server)).toEqual([2]);
    await expectRefusal(connect(url, { room: "trio" }), "ROOM_FULL");
  });

  test("a locked room admits nobody new, but its own players resume", async (context) => {
    const { server, url } = await serve(context, { roomCapacity: 4 });
    const first = await join(context, url);
    server.rooms.get(first.room).locked = true;
    await expectRefusal(connect(url, { room: first.room }), "ROOM_LOCKED");
    expect((await join(context, url)).room).not.toBe(first.room);
    expect((await join(context, url, { resumeToken: first.resumeToken })).id).toBe(first.id);

    server.rooms.get(first.room).locked = false;
    expect((await join(context, url, { room: first.room })).room).toBe(first.room);
  });

  test("a hidden room is reached only by its name", async (context) => {
    const { url } = await serve(context, { onRoom: (room) => (room.hidden = true) });
    const match = { mode: "duel" };
    const first = await join(context, url, { match });
    expect(await listRooms(url)).toEqual([]);
    expect((await join(context, url)).room).not.toBe(first.room);
    expect((await join(context, url, { match })).room).not.toBe(first.room);
    expect((await join(context, url, { room: first.room })).room).toBe(first.room);
  });

  test("a room that refuses its first player leaves nothing", async (context) => {
    const { server, url } = await serve(context, { onRoom: (room) => (room.locked = true) });
    await expectRefusal(connect(url), "ROOM_LOCKED");
    expect(server.rooms.size).toBe(0);
  });
});

describe("match", () => {
  const onRoom = (room) => {
    if (!room.name.startsWith("~")) room.metadata = { mode: room.name, level: 1 };
  };

  test("narrows a listing to the rooms that have all its values", async (context) => {
    const { url } = await serve(context, { onRoom });
    for (const room of ["duel", "race"]) await join(context, url, { room });
    expect(await namesOf(url, { match: { level: 1 } })).toEqual(["duel", "race"]);
    expect(await namesOf(url, { match: { level: 1, mode: "race" } })).toEqual(["race"]);
    expect(await namesOf(url, { match: { level: "1" } })).toEqual([]);
  });

  test("finds a free seat in a named room, and else opens a room like it", async (context) => {
    const { server, url } = await serve(context, { onRoom });
    await join(context, url, { room: "race" });
    const match = { mode: "race" };
    expect((await join(context, url, { match })).room).toBe("race");
    const third = await join(context, url, { match });
    expect(server.rooms.get(third.room).metadata).toEqual(match);
    expect((await join(context, url, { match })).room).toBe(third.room);
  });

  test.for([undefined, {}])("of %o never leads into a named room", async (match, context) => {
    const { url } = await serve(context, { onRoom });
    await join(context, url, { room: "race" });
    expect((await join(context, url, { match })).room).toMatch(/^~/);
  });

  test("is refused by a named room that differs, or if the game overrules it", async (context) => {
    const { server, url } = await serve(context, {
      onRoom: (room) => (room.metadata = { mode: "race" }),
    });
    const match = { mode: "duel" };
    await expectRefusal(connect(url, { room: "track", match }), "NO_MATCH");
    await expectRefusal(connect(url, { match }), "NO_MATCH");
    expect(server.rooms.size).toBe(0);
  });
});

describe("a burst of requests for any seat", () => {
  test("fills each room before it opens another", async (context) => {
    const { server, url } = await serve(context, { roomCapacity: 4 });
    await Promise.all([
      times(30, () => join(context, url)),
      times(9, () => plainClient(context, url)),
    ]);
    await expect.poll(() => sizesOf(server)).toEqual([3, 4, 4, 4, 4, 4, 4, 4, 4, 4]);
  });

  test("keeps different matches apart", async (context) => {
    const { server, url } = await serve(context, { roomCapacity: 4 });
    const clients = await times(24, (index) => join(context, url, { match: { mode: index % 3 } }));
    expect(sizesOf(server)).toEqual([4, 4, 4, 4, 4, 4]);
    clients.forEach(({ room }, index) =>
      expect(server.rooms.get(room).metadata.mode).toBe(index % 3),
    );
  });

  /** A directory whose listings wait until the test lets them go. */
  async function burstAtSlowDirectory(context, list) {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const cluster = { ...memoryDirectory(), list: vi.fn(() => released.then(list)) };
    const authenticate = vi.fn(() => true);
    const { server, url } = await serve(context, { cluster, authenticate });
    const results = times(20, () => join(context, url).catch((error) => error.code));
    await expect.poll(() => authenticate.mock.calls.length).toBe(20);
    release();
    return { server, url, cluster, results: await results };
  }

  test("shares its listings of a cluster", async (context) => {
    const { server, cluster } = await burstAtSlowDirectory(context, () => []);
    expect(sizesOf(server)).toEqual(Array(10).fill(2));
    expect(cluster.list).toHaveBeenCalledTimes(2);
  });

  test("asks a directory for more offers once the first are promised", async (context) => {
    const free = { players: 1, capacity: 2, locked: false, hidden: false, metadata: {} };
    const rooms = await times(20, (n) => ({ ...free, name: `~${n}`, url: `ws://${n}.invalid` }));
    const offers = vi.fn(async (_, count) => rooms.slice(0, count));
    const clock = { now: () => 0, schedule: () => () => {} };
    const { url } = await serve(context, { cluster: { ...memoryDirectory(), offers }, clock });
    const closes = await times(20, async () => (await plainClient(context, url)).closed);
    expect(closes.map(({ reason }) => reason).sort()).toEqual(rooms.map((r) => `${r.url}/`).sort());
    expect(offers.mock.calls[0]).toEqual([{}, 4, undefined]);
  });

  test("is refused together if the directory fails, and later ones ask anew", async (context) => {
    const { url, cluster, results } = await burstAtSlowDirectory(context, () => Promise.reject());
    expect(results).toEqual(Array(20).fill("DIRECTORY_UNAVAILABLE"));
    expect(cluster.list).toHaveBeenCalledTimes(2);
    cluster.list.mockResolvedValue([]);
    expect((await join(context, url)).status).toBe("connected");
  });
});

test("a draining server offers no room, but a name still leads to a running one", async (context) => {
  const { server, url } = await serve(context);
  const { room } = await join(context, url);
  void server.close({ graceMs: 60_000 });
  expect(await listRooms(url)).toEqual([]);
  await expectRefusal(connect(url), "SHUTDOWN");
  expect((await join(context, url, { room })).room).toBe(room);
});

test.for(["ws", "wss"])("games share one server under their paths: %s", async (scheme, context) => {
  const { cert, key, WebSocket } = scheme === "wss" ? loopbackCertificate(context) : {};
  const web = cert ? https.createServer({ cert, key }) : http.createServer();
  await once(web.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => void web.close());
  const base = `${scheme}://127.0.0.1:${web.address().port}`;

  const games = {};
  for (const [index, path] of ["/chess", "/chess/blitz", "/chessboxing"].entries()) {
    const game = defineGame({ state: { turn: field.uint(index + 1) } });
    const server = createServer({ game });
    context.onTestFinished(() => server.close());
    await server.attach(web, { path });
    const client = await join(context, base + path, { game, room: "hall", WebSocket });
    games[path] = { game, server, client };
  }
  for (const [path, { server }] of Object.entries(games)) {
    expect(sizesOf(server)).toEqual([1]);
    expect(await namesOf(base + path, { WebSocket })).toEqual(["hall"]);
  }
  const { game, server } = games["/chess"];
  expect((await join(context, `${base}/chess/`, { game, WebSocket })).room).toMatch(/^~/);
  await expectRefusal(connect(`${base}/chessboxing`, { game, WebSocket }), "GAME_MISMATCH");
  await expectRefusal(connect(`${base}/checkers`, { game, WebSocket }), "UNREACHABLE");
  await expectRefusal(createServer().attach(web, { path: "/chess/" }), "BAD_OPTION");

  await server.close();
  expect(web.listening).toBe(true);
  const blitz = games["/chess/blitz"];
  blitz.server.rooms.get("hall").state.turn = 3;
  await expect.poll(() => blitz.client.state.turn).toBe(3);
});

test("the host's own pages and WebSockets go on beside a game", async (context) => {
  const web = http.createServer((_, response) => response.end("home"));
  const chat = new WebSocketServer({ noServer: true });
  web.on("upgrade", (request, socket, head) => {
    if (request.url !== "/chat") return;
    chat.handleUpgrade(request, socket, head, (peer) => peer.close(4999, "from the chat"));
  });
  const server = createServer();
  await server.attach(web, { path: "/game" });
  await once(web.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => server.close().then(() => void web.close()));
  const host = `127.0.0.1:${web.address().port}`;

  expect(await (await fetch(`http://${host}/game`)).text()).toBe("home");
  expect((await (await plainClient(context, `ws://${host}/chat`)).closed).code).toBe(4999);
  expect((await join(context, `ws://${host}/game/hall`)).room).toBe("hall");
});
