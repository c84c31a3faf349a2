// Games between a release and today's code, on real sockets.
import { describe, expect, test } from "vitest";
import { addAssets, ATLAS, PNG, SKELETON } from "./assets.ts";
import { Cable } from "./cable.ts";
import { requireRelease } from "./versions/bundle.ts";
import { RELEASES } from "./versions/releases.ts";
import { today } from "./versions/today.ts";

const gameOf = ({ defineGame, field }) =>
  defineGame({
    state: { round: field.uint(8) },
    entities: {
      hero: {
        x: field.fixed({ min: -1000, max: 1000, step: 0.5 }),
        name: field.string({ maxBytes: 10 }),
        gold: field.private(field.uint(8)),
      },
      coin: { worth: field.uint(8) },
    },
    events: { note: { text: field.string({ maxBytes: 1000 }) }, wink: { round: field.uint(8) } },
    unreliable: ["wink"],
    input: { push: field.int(5) },
    params: { name: field.string({ maxBytes: 10 }) },
  });

const move = (hero, { push }) => (hero.x += push / 2);

const random = today.netsim.createRandom(1);
const NOISE = Uint8Array.from({ length: 300_000 }, () => random() * 256);
const PROSE = new TextEncoder().encode("All along the wall it is quiet. ".repeat(10_000));
const PUSHES = [3, -1, 15, -16, 7, 2, 9, 4];

async function startServer(context, version, lane, options) {
  const datagrams =
    lane === "datagram" ? version.webrtcServer.webrtc({ host: "127.0.0.1" }) : undefined;
  const got = { pushes: [], notes: [], winks: [], seats: [], errors: [] };
  const server = version.server.createServer({
    game: gameOf(version.server),
    tickRate: 60,
    ...options,
    datagrams,
    onError: (error) => got.errors.push(error),
    onRoom(room) {
      room.onEvent("note", ({ text }) => got.notes.push(text));
      room.onEvent("wink", ({ round }) => got.winks.push(round));
      for (const name of ["join", "away", "back"]) room.on(name, () => got.seats.push(name));
      room.on("join", (player) => {
        const hero = room.spawn("hero", { owner: player.id, name: player.params.name, gold: 99 });
        room.on("tick", () => {
          const input = player.nextInput();
          if (!input) return;
          got.pushes.push(input.push);
          move(hero, input);
        });
      });
    },
  });
  context.onTestFinished(async () => {
    await server.close();
    datagrams?.close();
  });
  addAssets(server);
  return { server, got, ...(await server.listen({ host: "127.0.0.1", port: 0 })) };
}

async function startClient(context, version, lane, url, options) {
  const cable = new Cable();
  const transport = lane === "datagram" ? version.webrtcClient.webrtc() : undefined;
  const got = { notes: [], winks: [] };
  const client = await version.client.connect(url, {
    game: gameOf(version.client),
    room: "arena",
    params: { name: "Ann" },
    WebSocket: cable.WebSocket,
    datagrams: transport && cable.through(transport),
    ...options,
  });
  context.onTestFinished(async () => {
    await client.close();
    transport?.close();
  });
  client.onEvent("note", ({ text }) => got.notes.push(text));
  client.onEvent("wink", ({ round }) => got.winks.push(round));
  return { client, cable, got };
}

async function playThroughCut(context, serverVersion, clientVersion, lane) {
  const { server, url, got: atServer } = await startServer(context, serverVersion, lane);
  const { client, cable, got: atClient } = await startClient(context, clientVersion, lane, url);
  const room = server.rooms.get("arena");
  const player = room.players.get(client.id);
  const onLane = () => expect.poll(() => [client.lane, player.lane]).toEqual([lane, lane]);
  await onLane();
  expect(cable.formats).toBeUndefined();
  await expect.poll(() => client.entities.hero.size).toBe(1);
  const [hero] = client.entities.hero.values();
  const prediction = client.predict(hero, move);
  const sent = { pushes: [], notes: [], x: 0 };
  let coin;

  function playRound(round) {
    room.state.round = round;
    if (coin) room.despawn(coin);
    coin = room.spawn("coin", { worth: 10 * round });
    client.setState({ x: round, y: -round, status: round });
    for (const [at, push] of PUSHES.entries()) {
      // The longer ones take several fragments.
      const text = `${round}.${at} ${"é".repeat(60 * at)}`;
      for (const end of [client, player]) end.send("note", { text });
      client.sendInput({ push });
      sent.notes.push(text);
      sent.pushes.push(push);
      sent.x += push / 2;
    }
    expect(prediction.state.x).toBe(sent.x);
  }

  async function expectRound(round) {
    await expect.poll(() => atServer.pushes).toEqual(sent.pushes);
    await expect.poll(() => [atServer.notes, atClient.notes]).toEqual([sent.notes, sent.notes]);
    await expect.poll(() => player.state).toEqual({ x: round, y: -round, status: round });
    await expect
      .poll(() => [client.state.round, hero.x, [...client.entities.coin.values()]])
      .toMatchObject([round, sent.x, [{ id: coin.id, worth: 10 * round }]]);
    // An unreliable event may be lost, so each end sends until one has come.
    await expect
      .poll(() => {
        for (const end of [client, player]) end.send("wink", { round });
        return [atServer.winks.at(-1), atClient.winks.at(-1)];
      })
      .toEqual([round, round]);
  }

  playRound(1);
  await expectRound(1);
  await client.loaded();

  // The cable dies in the middle of a download, and swallows the whole second round.
  const stop = client.on("progress", ({ loadedBytes, totalBytes }) => {
    const leftBytes = totalBytes - loadedBytes;
    if (leftBytes > 0 && leftBytes < NOISE.length) cable.isDead = true;
  });
  server.resources.set("noise.bin", NOISE);
  await expect.poll(() => cable.isDead).toBe(true);
  stop();
  playRound(2);
  const cutInTick = room.tick;
  await expect.poll(() => room.tick).toBeGreaterThan(cutInTick + 2);
  expect([client.state.round, client.resource("noise.bin")]).toEqual([1, undefined]);
  cable.replace();
  await expectRound(2);

  await onLane();
  const before = { ...cable.datagrams };
  playRound(3);
  await expectRound(3);
  expect(cable.datagrams.sent > before.sent).toBe(lane === "datagram");
  expect(cable.datagrams.received > before.received).toBe(lane === "datagram");
  expect(hero).toMatchObject({ name: "Ann", gold: 99, owner: client.id });
  expect([prediction.state.x, prediction.corrections]).toEqual([sent.x, 0]);
  expect(atServer.seats).toEqual(["join", "away", "back"]);

  server.resources.set("prose.txt", PROSE);
  await expect
    .poll(() => client.resource("prose.txt") && client.resource("noise.bin"))
    .toBeTruthy();
  expect(Buffer.compare(client.resource("noise.bin").data, NOISE)).toBe(0);
  expect(Buffer.compare(client.resource("prose.txt").data, PROSE)).toBe(0);
  const character = await clientVersion.client.unpackCharacter(client, "hero.json");
  expect(character).toMatchObject({ texture: PNG, atlas: ATLAS, animation: SKELETON });
  expect(character.pages.get("hat.png")).toEqual(PNG);

  // The page is loaded again, and now has the server's version.
  const { resumeToken } = client;
  const reloaded = await startClient(context, serverVersion, "websocket", url, { resumeToken });
  player.send("note", { text: "again" });
  await expect.poll(() => reloaded.got.notes).toEqual(["again"]);
  await expect.poll(() => reloaded.client.entities.hero.get(hero.id)?.x).toBe(sent.x);
  expect(reloaded.client.id).toBe(client.id);
  expect([atServer.notes, atClient.notes, atServer.errors]).toEqual([sent.notes, sent.notes, []]);
}

async function shareRoom(context, release, lane) {
  const { server, url, got } = await startServer(context, today, lane);
  const ends = [];
  for (const version of [release, today]) ends.push(await startClient(context, version, lane, url));
  const clients = ends.map(({ client }) => client);
  await expect.poll(() => clients.map((client) => client.lane)).toEqual([lane, lane]);
  expect(ends.map(({ cable }) => cable.formats)).toEqual([undefined, ["v2"]]);

  const room = server.rooms.get("arena");
  const sum = PUSHES.reduce((all, push) => all + push);
  for (const round of [1, 2]) {
    for (const client of clients) {
      for (const push of PUSHES) client.sendInput({ push });
      client.setState({ x: round + client.id, y: 0, status: 0 });
    }
    room.state.round = round;
    for (const client of clients) {
      const heroes = clients.map(({ id }) => ({
        owner: id,
        x: (round * sum) / 2,
        gold: id === client.id ? 99 : undefined,
      }));
      const held = () =>
        [...client.entities.hero.values()]
          .map(({ owner, x, gold }) => ({ owner, x, gold }))
          .sort((a, b) => a.owner - b.owner);
      const other = clients.find((it) => it !== client);
      await expect
        .poll(() => [client.state.round, held(), client.players.get(other.id)?.x])
        .toEqual([round, heroes, round + other.id]);
    }
  }
  expect(got.errors).toEqual([]);
}

describe.for(RELEASES.map((commit) => [commit.slice(0, 7), commit]))("release %s", ([, commit]) => {
  test("its client cannot adapt, so admitOutdated admits it only with the same game", async (context) => {
    const release = await requireRelease(context, commit);
    const { url } = await startServer(context, today, "websocket", { admitOutdated: true });
    const game = { ...gameOf(release.client), state: {} };
    await expect(startClient(context, release, "websocket", url, { game })).rejects.toMatchObject({
      code: "GAME_MISMATCH",
    });
    const { client } = await startClient(context, release, "websocket", url);
    await expect.poll(() => client.entities.hero.size).toBe(1);
  });

  describe.for(["websocket", "datagram"])("on the %s lane", (lane) => {
    test("its client and today's share a room, each in its own format", async (context) => {
      await shareRoom(context, await requireRelease(context, commit), lane);
    });

    test("its client plays on today's server, through a cut", async (context) => {
      await playThroughCut(context, today, await requireRelease(context, commit), lane);
    });

    test("today's client plays on its server, through a cut", async (context) => {
      await playThroughCut(context, await requireRelease(context, commit), today, lane);
    });
  });
});
