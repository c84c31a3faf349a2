// Three `rask serve` processes on one real Redis.
import { connect, listRooms } from "@rask/client";
import { expect, test } from "vitest";
import { times } from "./admission/support.ts";
import { holdPort, metricsOf, startServe } from "./support/rask-command.ts";
import { join, plainClient } from "./support/real-game.ts";
import { startRedis } from "./support/redis.ts";

const namesOf = async (url) => (await listRooms(url)).map(({ name }) => name).sort();
const closeOf = (client) => new Promise((resolve) => client.on("close", resolve));
const codeOf = (promise) =>
  promise.then(
    () => "no refusal",
    (error) => error.code,
  );

async function startCluster(context) {
  const redis = await startRedis(context);
  const servers = await times(3, async () => {
    const { port, release } = await holdPort(context);
    await release();
    const own = ["--port", port, "--public-url", `ws://127.0.0.1:${port}`, "--metrics-port", 0];
    const shared = ["--redis", redis.url, "--redis-lease-seconds", 4, "--room-capacity", 3];
    return startServe(context, [...own, ...shared, "--drain-seconds", 600]);
  });
  const gauge = (name) => Promise.all(servers.map(async (one) => (await metricsOf(one))[name]));

  /** Opens a room of each server's own name, on that server: a tie goes to the one that is asked. */
  async function openOneOnEach() {
    const clients = [];
    for (const [index, { url }] of servers.entries()) {
      clients.push(await join(context, url, { room: "abc"[index] }));
    }
    expect(await gauge("rask_rooms")).toEqual([1, 1, 1]);
    await expect.poll(() => namesOf(servers[0].url)).toEqual(["a", "b", "c"]);
    return clients;
  }
  return { redis, servers, urls: servers.map(({ url }) => url), gauge, openOneOnEach };
}

let moves = 0;
async function expectToPlay(mover, watcher) {
  const x = ++moves;
  mover.setState({ x, y: 0, status: 0 });
  await expect.poll(() => watcher.players.get(mover.id)?.x).toBe(x);
}

test("a room that all servers are asked for at once lives on one", async (context) => {
  const { urls, gauge } = await startCluster(context);
  const rooms = await times(9, (room) =>
    Promise.all(urls.map((url) => join(context, url, { room: `room ${room}` }))),
  );
  for (const [first, second, third] of rooms) {
    await Promise.all([expectToPlay(first, second), expectToPlay(second, third)]);
  }
  expect((await gauge("rask_rooms")).reduce((sum, count) => sum + count)).toBe(9);
  for (const url of urls) {
    await expect.poll(() => listRooms(url)).toMatchObject(Array(9).fill({ players: 3 }));
    expect(await codeOf(connect(url, { room: "room 0" }))).toBe("ROOM_FULL");
  }
});

test("new rooms go to the least loaded server, and clients are sent on", async (context) => {
  const { urls, gauge, openOneOnEach } = await startCluster(context);
  const [a, , c] = await openOneOnEach();

  const guest = await join(context, urls[1], { room: "a" });
  await expectToPlay(guest, a);
  const plain = await plainClient(context, `${urls[0]}/c`);
  const { code, reason } = await plain.closed;
  expect({ code, reason }).toEqual({ code: 4019, reason: `${urls[2]}/c` });
  (await plainClient(context, reason)).sendState(5, 6, 7);
  await expect.poll(() => [...c.players.values()]).toMatchObject([{ x: 5, y: 6, status: 7 }]);

  const seated = async () => (await listRooms(urls[0])).reduce((sum, r) => sum + r.players, 0);
  await expect.poll(seated).toBe(5);
  await join(context, urls[0], { room: "new" });
  expect(await gauge("rask_rooms")).toEqual([1, 2, 1]);

  const reloaded = await join(context, urls[2], { resumeToken: guest.resumeToken });
  expect(reloaded).toMatchObject({ id: guest.id, room: "a" });
});

test("a request for a free seat covers all servers", async (context) => {
  const { urls } = await startCluster(context);
  const match = { mode: "duel" };
  const first = await join(context, urls[0], { match });
  await expect.poll(() => listRooms(urls[2], { match })).toMatchObject([{ name: first.room }]);
  expect((await join(context, urls[1], { match: { mode: "race" } })).room).not.toBe(first.room);
  for (const url of urls.slice(1))
    expect((await join(context, url, { match })).room).toBe(first.room);

  // Each server opens at most one room that it cannot fill.
  const crowd = await times(60, (index) => join(context, urls[index % 3], { match }));
  expect(new Set(crowd.map(({ room }) => room)).size).toBeLessThanOrEqual(22);
});

test("a client whose offered seat has gone meanwhile gets another", async (context) => {
  const { urls } = await startCluster(context);
  const { room } = await join(context, urls[0]);
  await expect.poll(() => namesOf(urls[1])).toEqual([room]);
  let { reason: address } = await (await plainClient(context, urls[1])).closed;
  await times(2, () => join(context, urls[0], { room }));

  const followUntilSeated = async () => {
    const { code, reason } = await (await plainClient(context, address)).closed;
    address = reason;
    return code === 4019 ? followUntilSeated() : reason;
  };
  const seated = expect.poll(() => namesOf(urls[1])).toHaveLength(2);
  expect(await Promise.race([followUntilSeated(), seated.then(() => "seated")])).toBe("seated");
});

test("a draining server sends new players to the others", async (context) => {
  const { servers, urls, gauge } = await startCluster(context);
  const last = await join(context, urls[0]);
  await expect.poll(() => namesOf(urls[1])).toEqual([last.room]);
  servers[0].child.kill("SIGTERM");
  await expect.poll(() => namesOf(urls[1])).toEqual([]);

  for (const url of urls) expect((await join(context, url)).room).not.toBe(last.room);
  await join(context, urls[0], { room: "next" });
  expect((await gauge("rask_players"))[0]).toBe(1);
  await last.close();
  expect(await servers[0].exited).toBe(0);
});

test("a server is killed, then Redis is stopped and started again", async (context) => {
  const { redis, servers, urls, openOneOnEach } = await startCluster(context);
  const [a, b] = await openOneOnEach();
  const [guestOfA, guestOfB, guestOfC] = await Promise.all([
    join(context, urls[1], { room: "a" }),
    join(context, urls[0], { room: "b" }),
    join(context, urls[0], { room: "c" }),
  ]);
  const survivors = urls.slice(0, 2);
  const expectGamesToGoOn = () =>
    Promise.all([expectToPlay(a, guestOfA), expectToPlay(guestOfB, b)]);

  const told = closeOf(guestOfC);
  servers[2].child.kill("SIGKILL");
  await expectGamesToGoOn();
  expect(await told).toMatchObject({ code: "SEAT_GONE", message: "The game is gone." });
  expect(await namesOf(urls[1])).toEqual(["a", "b"]);
  const reopened = await join(context, urls[1], { room: "c" });
  await expect.poll(() => reopened.seats.size).toBe(1);

  await redis.stop();
  for (const url of survivors) {
    for (const refused of [
      () => connect(url, { room: "d" }),
      () => connect(url),
      () => listRooms(url),
    ]) {
      expect(await codeOf(refused())).toBe("DIRECTORY_UNAVAILABLE");
    }
  }
  expect((await (await plainClient(context, `${urls[0]}/d`)).closed).code).toBe(4020);
  await expectGamesToGoOn();
  await expectToPlay(await join(context, urls[0], { room: "a" }), a);

  await redis.restart();
  for (const url of survivors) await expect.poll(() => namesOf(url)).toEqual(["a", "b", "c"]);
  await expectToPlay(await join(context, urls[0], { room: "b" }), b);
  await expect.poll(() => codeOf(join(context, urls[1], { room: "d" }))).toBe("no refusal");
  await expectGamesToGoOn();
});
