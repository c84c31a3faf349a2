// What must hold alike in one process and across a cluster, on real sockets.
import { connect, listRooms, watchRooms } from "@rask/client";
import { defineGame, field, Refusal } from "@rask/server";
import { describe, expect, test, vi } from "vitest";
import { join } from "../support/real-game.ts";
import { deploy, gate, outcomeOf, times } from "./support.ts";

const game = defineGame({
  state: { level: field.uint(8) },
  params: { password: field.string({ maxBytes: 20 }) },
});
const lobby = defineGame({ state: { news: field.string({ maxBytes: 20 }) } });

describe.for([
  ["in one process", false],
  ["in a cluster", true],
])("%s", ([, isCluster]) => {
  test("joins wait for one loadRoom, and see what it loaded", async (context) => {
    const database = gate();
    const loadRoom = vi.fn(() => database.promise);
    const { url, sum, rooms } = await deploy(context, isCluster, {
      game,
      roomCapacity: 3,
      loadRoom,
      onRoom: (room, level) => (room.state.level = level),
    });
    const joins = [0, 1, 2, 3].map((at) => join(context, url(at), { game, room: "cave" }));
    const outcomes = Promise.all(joins.map(outcomeOf));
    await expect.poll(() => [sum("rooms"), sum("connections")]).toEqual([1, 4]);
    expect([rooms(), await listRooms(url(1))]).toEqual([[], []]);
    database.open(7);

    expect((await outcomes).sort()).toEqual(["OK", "OK", "OK", "ROOM_FULL"]);
    const client = await Promise.any(joins);
    await client.ready();
    expect(client.state.level).toBe(7);
    expect(loadRoom.mock.calls).toEqual([[{ name: "cave", metadata: {}, options: undefined }]]);
  });

  test("a Refusal reaches the client from each hook", async (context) => {
    const long = "é".repeat(500);
    const { url, errors, sum } = await deploy(context, isCluster, {
      game,
      authenticate({ params }) {
        if (params.password === "banned") throw new Refusal("BANNED", long);
        return params.password === "returned" ? new Refusal("RETURNED") : { name: "Ada" };
      },
      async loadRoom({ name }) {
        if (name === "typo") throw new Refusal("NO_LEVEL");
      },
      onRoom(room) {
        room.checkJoin(async ({ user, params }) => {
          if (params.password !== "right") throw new Refusal("WRONG_PASSWORD", `No, ${user.name}.`);
        });
      },
    });
    const attempt = (password, room = "r") =>
      join(context, url(1), { game, room, params: { password } }).catch((error) => error);
    expect(
      (await join(context, url(0), { game, room: "r", params: { password: "right" } })).id,
    ).toBe(1);
    expect(await attempt("banned")).toMatchObject({
      code: "REFUSED",
      reason: "BANNED",
      message: long,
    });
    expect(await attempt("returned")).toMatchObject({ code: "REFUSED", reason: "RETURNED" });
    expect(await attempt("right", "typo")).toMatchObject({ code: "REFUSED", reason: "NO_LEVEL" });
    expect(await attempt("wrong")).toMatchObject({ reason: "WRONG_PASSWORD", message: "No, Ada." });
    expect([errors, sum("rooms"), sum("players")]).toEqual([[], 1, 1]);
  });

  test("each kind has its own game, hooks, capacity and rate", async (context) => {
    const { url } = await deploy(context, isCluster, {
      kinds: {
        lobby: {
          game: lobby,
          roomCapacity: 9,
          tickRate: 5,
          onRoom: (room) => (room.state.news = "hi"),
        },
        table: { game },
      },
    });
    const inLobby = await join(context, url(0), { game: lobby, kind: "lobby" });
    const atTable = await join(context, url(1), { game, kind: "table", room: "t" });
    await inLobby.ready();
    expect([inLobby.state.news, inLobby.tickRate, atTable.tickRate]).toEqual(["hi", 5, 30]);
    await expect.poll(() => listRooms(url(2))).toHaveLength(2);
    expect(await listRooms(url(2), { kind: "lobby" })).toMatchObject([
      { kind: "lobby", capacity: 9 },
    ]);

    const attempt = (options) => outcomeOf(join(context, url(2), options));
    expect((await join(context, url(2), { game: lobby, kind: "lobby" })).room).toBe(inLobby.room);
    expect((await join(context, url(2), { game, kind: "table" })).room).not.toBe(inLobby.room);
    expect(await attempt({ game, kind: "lobby" })).toBe("GAME_MISMATCH");
    expect(await attempt({ game: lobby, room: "t" })).toBe("GAME_MISMATCH");
    expect(await attempt({ game: lobby, kind: "lobby", room: "t" })).toBe("NO_MATCH");
    expect(await attempt({ game, kind: "tabel" })).toBe("UNKNOWN_KIND");
    expect(await attempt({ game, room: "new" })).toBe("UNKNOWN_KIND");
    expect(await attempt({ game, room: "new", create: false })).toBe("ROOM_NOT_FOUND");
    expect(await outcomeOf(listRooms(url(0), { kind: "tabel" }))).toBe("UNKNOWN_KIND");
    expect(await attempt({ game, room: "t" })).toBe("OK");
    const reloaded = await join(context, url(0), { game, resumeToken: atTable.resumeToken });
    expect(reloaded).toMatchObject({ room: "t", id: atTable.id });
  });

  test("createRoom loads a room on some server, once for each name", async (context) => {
    const { server, url, rooms } = await deploy(context, isCluster, {
      game,
      loadRoom({ options }) {
        if (!options) throw new Refusal("NO_OPTIONS", "Say which level.");
        return options.levels.get("first");
      },
      onRoom: (room, level) => (room.state.level = level),
    });
    const options = { levels: new Map([["first", 3]]) };
    const create = (at) => server(at).createRoom({ name: "t", metadata: { bet: 5 }, options });
    expect((await times(3, (at) => outcomeOf(create(at)))).sort()).toEqual([
      "OK",
      "ROOM_EXISTS",
      "ROOM_EXISTS",
    ]);
    await times(5, () => server(0).createRoom({ options, hidden: true }));
    expect(rooms().map(({ state }) => state.level)).toEqual(Array(6).fill(3));
    expect(server(0).rooms.size < 6).toBe(isCluster);
    await expect
      .poll(() => listRooms(url(1)))
      .toMatchObject([{ name: "t", players: 0, metadata: { bet: 5 } }]);

    const refusals = await times(3, (at) =>
      server(at)
        .createRoom()
        .catch((error) => error),
    );
    for (const refusal of refusals)
      expect(refusal).toEqual(new Refusal("NO_OPTIONS", "Say which level."));
    expect(await times(3, (at) => server(at).findRoom("t"))).toMatchObject(
      Array(3).fill({ name: "t" }),
    );
    expect(await server(0).findRoom("none")).toBeUndefined();
  });

  test("a ticket holds one seat, for its user, once, and is never logged", async (context) => {
    const lines = [];
    const log = (...line) => lines.push(line);
    const requests = [];
    const { server, url, rooms } = await deploy(context, isCluster, {
      game,
      logger: { debug: log, info: log, warn: log, error: log },
      authenticate: ({ token }) => token && { name: token },
      onRoom: (room) => room.checkJoin((request) => void requests.push(request)),
    });
    await server(0).createRoom({ name: "täble/1" });
    await server(0).createRoom({ name: "other" });
    const reserve = async (at) =>
      (await server(at).findRoom("täble/1")).reserve({ user: { name: `u${at}` } });
    const tickets = [await reserve(1), await reserve(2)];
    const attempt = (options, at = 0) => outcomeOf(join(context, url(at), { game, ...options }));
    expect(await outcomeOf(reserve(0))).toBe("ROOM_FULL");
    expect(await attempt({ room: "täble/1", token: "t" })).toBe("ROOM_FULL");

    const [secret, room] = tickets[0].split(".");
    const moved = `${secret}.${Buffer.from("other").toString("base64url")}`;
    for (const ticket of [
      moved,
      `${"A".repeat(24)}.${room}`,
      `${secret}.AAAA`,
      `${secret}.bm9uZQ`,
      "x",
    ]) {
      expect(await attempt({ ticket })).toBe("BAD_TICKET");
    }
    expect(await attempt({ ticket: tickets[0], room: "other" })).toBe("BAD_TICKET");
    expect(await attempt({ ticket: tickets[0], game: lobby })).toBe("GAME_MISMATCH");

    const table = rooms().find(({ name }) => name === "täble/1");
    table.locked = true;
    const raced = await times(3, (at) => attempt({ ticket: tickets[0] }, at));
    expect(raced.sort()).toEqual(["BAD_TICKET", "BAD_TICKET", "OK"]);
    expect(await attempt({ ticket: tickets[1], params: { password: "p" } })).toBe("OK");
    expect([...table.players.values()].map(({ user }) => user.name)).toEqual(["u1", "u2"]);
    expect(requests[1]).toEqual({
      user: { name: "u2" },
      params: { password: "p" },
      spectator: false,
      reserved: true,
    });
    expect(lines.length).toBeGreaterThan(10);
    expect(JSON.stringify(lines)).not.toContain(secret);
  });

  test("create: false opens no room", async (context) => {
    const { url, sum } = await deploy(context, isCluster, {});
    for (const room of ["typo", undefined]) {
      expect(await outcomeOf(connect(url(0), { room, create: false }))).toBe("ROOM_NOT_FOUND");
    }
    expect(sum("rooms")).toBe(0);
    await join(context, url(0), { room: "invited" });
    expect((await join(context, url(1), { room: "invited", create: false })).room).toBe("invited");
  });

  test("a spectator finds its room, and takes no player's seat", async (context) => {
    const { url } = await deploy(context, isCluster, { spectatorCapacity: 1, roomCapacity: 1 });
    const watch = (room) => join(context, url(1), { room, spectator: true });
    expect(await outcomeOf(watch("r"))).toBe("ROOM_NOT_FOUND");
    const player = await join(context, url(0), { room: "r" });
    const spectator = await watch("r");
    player.setState({ x: 4, y: 0, status: 0 });
    await expect.poll(() => spectator.players.get(player.id)?.x).toBe(4);
    expect(await outcomeOf(watch("r"))).toBe("ROOM_FULL");
    await expect.poll(() => listRooms(url(2))).toMatchObject([{ players: 1 }]);
  });

  test("a search for any seat goes past rooms that refuse it", async (context) => {
    const { url, sum } = await deploy(context, isCluster, {
      game,
      onRoom(room) {
        let first;
        room.checkJoin(
          ({ params }) =>
            params.password !== "never" && params.password === (first ??= params.password),
        );
      },
    });
    const enter = (at, password) => join(context, url(at), { game, params: { password } });
    const rooms = new Set();
    for (const at of [0, 1, 2, 0]) rooms.add((await enter(at, `p${rooms.size}`)).room);
    expect(rooms.size).toBe(4);
    expect(await outcomeOf(enter(1, "never"))).toBe("REFUSED");
    await expect.poll(() => sum("rooms")).toBe(4);
  });

  test("a room loads only after its last life has been saved", async (context) => {
    const saving = gate();
    let stored = 0;
    const { url, sum } = await deploy(context, isCluster, {
      game,
      loadRoom: () => stored,
      onRoom(room, level) {
        room.state.level = level + 1;
        room.on("close", async () => (stored = await saving.promise.then(() => room.state.level)));
      },
    });
    await (await connect(url(0), { game, room: "r" })).close();
    await expect.poll(() => sum("rooms")).toBe(0);
    const again = join(context, url(1), { game, room: "r" });
    await expect.poll(() => sum("rooms")).toBe(1);
    saving.open();
    await (await again).ready();
    expect((await again).state.level).toBe(2);
  });

  test("watchRooms follows the rooms of its kind", async (context) => {
    const { url, sum, rooms } = await deploy(context, isCluster, { kinds: { a: {}, b: {} } });
    let seen;
    const stop = watchRooms(url(2), { kind: "a" }, (listed) => (seen = listed));
    context.onTestFinished(stop);
    await expect.poll(() => seen).toEqual([]);
    await join(context, url(0), { kind: "b" });
    const first = await join(context, url(0), { kind: "a", room: "r" });
    await join(context, url(1), { room: "r" });
    await expect.poll(() => seen).toMatchObject([{ name: "r", kind: "a", players: 2 }]);
    await first.close();
    await expect.poll(() => seen).toMatchObject([{ players: 1 }]);
    rooms().find(({ name }) => name === "r").hidden = true;
    await expect.poll(() => seen).toEqual([]);
    expect(sum("watchers")).toBe(1);
    stop();
    await expect.poll(() => sum("watchers")).toBe(0);
  });

  test("a component that mounts twice ends with one seat", async (context) => {
    const { url, sum } = await deploy(context, isCluster, {});
    const mount = async (at, room) => {
      const [first, second] = [new AbortController(), new AbortController()];
      const dropped = outcomeOf(connect(url(at), { room, signal: first.signal }));
      first.abort();
      const client = await join(context, url(at), { room, signal: second.signal });
      expect(await dropped).toBe("ABORTED");
      return client;
    };
    for (const room of [undefined, "a", undefined, "b"]) {
      const pair = await times(2, () => mount(0, room));
      expect(pair[0].room).toBe(pair[1].room);
    }
    expect([sum("rooms"), sum("players")]).toEqual([4, 8]);
  });
});
