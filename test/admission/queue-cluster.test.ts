// A matchmaker on three `rask serve` processes and a real Redis.
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createRandom } from "@rask/netsim";
import { expect, test } from "vitest";
import { freePort } from "../../packages/bench/src/network/free-port.ts";
import { metricsOf, startServe } from "../support/rask-command.ts";
import { join } from "../support/real-game.ts";
import { startRedis } from "../support/redis.ts";
import { lobby, table } from "./queue-game.ts";
import { times } from "./support.ts";

const GAME = fileURLToPath(new URL("queue-game.ts", import.meta.url));
const PATIENT = { timeout: 30_000 };

async function startCluster(context) {
  const redis = await startRedis(context);
  const random = createRandom(1);
  let servers = await times(3, async () => {
    const port = await freePort();
    const own = ["--port", port, "--public-url", `ws://127.0.0.1:${port}`, "--metrics-port", 0];
    return startServe(context, [
      ...own,
      "--redis",
      redis.url,
      "--redis-lease-seconds",
      4,
      "--game",
      GAME,
    ]);
  });
  const anyUrl = () => servers[Math.floor(random() * servers.length)].url;
  const inLobby = new Map();
  const failures = [];

  /** What a game's page does: it queues, and queues again if that fails. */
  async function play(name, args) {
    while (!context.signal.aborted) {
      try {
        const options = {
          game: lobby,
          kind: "lobby",
          room: "lobby",
          token: name,
          reconnect: false,
        };
        const client = await join(context, anyUrl(), { ...options, timeoutMs: 30_000 });
        inLobby.set(name, client);
        const { ticket } = await client.request("find", args, { timeoutMs: Infinity });
        await client.close();
        return await join(context, anyUrl(), { game: table, ticket, timeoutMs: 30_000 });
      } catch (error) {
        failures.push({ name, code: error.code });
        await setTimeout(250);
      }
    }
  }
  function kill(pid) {
    servers.find(({ child }) => child.pid === pid).child.kill("SIGKILL");
    servers = servers.filter(({ child }) => child.pid !== pid);
  }
  const gauge = (name) => Promise.all(servers.map(async (one) => (await metricsOf(one))[name]));
  return { random, play, inLobby, failures, kill, gauge };
}

/** Each name sits at one table, as all four at that table see it. */
async function expectOneMatchEach(clients, names) {
  const chairsOf = (client) => [...client.entities.chair.values()].map(({ name }) => name).sort();
  await expect
    .poll(() => clients.every((client) => chairsOf(client).length === 4), PATIENT)
    .toBe(true);
  const tables = new Map(clients.map((client) => [client.room, chairsOf(client)]));
  expect([...tables.values()].flat().sort()).toEqual([...names].sort());
  clients.forEach((client, at) => expect(tables.get(client.room)).toContain(names[at]));
}

test("300 players queue at random servers, and each ends in exactly one match", async (context) => {
  const { random, play, failures, gauge } = await startCluster(context);
  const names = Array.from({ length: 300 }, (_, at) => `p${at}`);
  const clients = await Promise.all(
    names.map((name, at) => {
      const party = at < 60 ? { party: `${at >> 1}`, partySize: 2 } : { party: "", partySize: 0 };
      return play(name, { rating: 1000 + Math.floor(random() * 1000), ...party });
    }),
  );
  await expectOneMatchEach(clients, names);
  expect(failures).toEqual([]);
  for (let at = 0; at < 60; at += 2) expect(clients[at].room).toBe(clients[at + 1].room);
  const total = async (name) => (await gauge(name)).reduce((sum, count) => sum + count);
  await expect
    .poll(() => Promise.all(["rask_rooms", "rask_players"].map(total)), PATIENT)
    .toEqual([75, 300]);
  // The lobby's server is the busiest, and gets few tables.
  expect((await gauge("rask_rooms")).filter((count) => count > 10).length).toBeGreaterThan(1);
}, 120_000);

test("when the queue's server is killed, those who wait are told, queue again and are matched", async (context) => {
  const { play, inLobby, failures, kill } = await startCluster(context);
  // Parties of three fill no table, so all of them are waiting when the server dies.
  const names = Array.from({ length: 40 }, (_, at) => `p${at}`);
  const waiting = names
    .slice(0, 30)
    .map((name, at) => play(name, { rating: 0, party: `${at % 10}`, partySize: 3 }));
  await expect.poll(() => inLobby.get("p0")?.state.waiting, PATIENT).toBe(30);
  kill(inLobby.get("p0").state.process);

  const told = () =>
    failures.filter(({ code }) => code === "CONNECTION_LOST").map(({ name }) => name);
  await expect.poll(() => new Set(told()), PATIENT).toEqual(new Set(names.slice(0, 30)));
  // Sooner, four of the late ones could fill a table of their own.
  const lobbyOf = (name) => inLobby.get(name).status === "connected" && inLobby.get(name).state;
  await expect.poll(() => lobbyOf("p0").waiting, PATIENT).toBe(30);
  const late = names.slice(30).map((name) => play(name, { rating: 0, party: "", partySize: 0 }));
  await expectOneMatchEach(await Promise.all([...waiting, ...late]), names);
}, 120_000);
