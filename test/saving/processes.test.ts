// Real `rask serve` processes are restarted, killed and frozen.
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createRandom } from "@rask/netsim";
import { readSave } from "@rask/server";
import { describe, expect, test } from "vitest";
import { freePort } from "../../packages/bench/src/network/free-port.ts";
import { outcomeOf, times } from "../admission/support.ts";
import { metricsOf, runRask, startServe } from "../support/rask-command.ts";
import { join } from "../support/real-game.ts";
import { startRedis } from "../support/redis.ts";
import { game } from "./ledger-game.ts";
import { PLACES } from "./support.ts";

const GAME = fileURLToPath(new URL("ledger-game.ts", import.meta.url));
const PATIENT = { timeout: 60_000 };
const accountOf = (client) =>
  [...client.entities.account.values()].find(({ owner }) => owner === client.id);

/** A server that starts again on its port. With `redis`, it is one of a cluster. */
async function restartable(context, storeFlags, redis) {
  const port = await freePort();
  const url = `ws://127.0.0.1:${port}`;
  const cluster = redis
    ? ["--redis", redis.url, "--public-url", url, "--redis-lease-seconds", 3]
    : [];
  const flags = ["--port", port, "--game", GAME, "--metrics-port", 0, ...cluster, ...storeFlags];
  const server = {
    url,
    start: async () => (server.rask = await startServe(context, flags)),
    stop: (signal) => (server.rask.child.kill(signal), server.rask.exited),
  };
  await server.start();
  return server;
}

test("200 clients in 50 rooms lose nothing through three rolling restarts of three servers", async (context) => {
  const redis = await startRedis(context);
  const servers = await times(3, () => restartable(context, ["--redis-store"], redis));
  const players = await times(200, async (at) => {
    const client = await join(context, servers[at % 3].url, {
      game,
      room: `r${at % 50}`,
      timeoutMs: 30_000,
    });
    const player = { client, id: client.id, up: 0, down: 0, requests: [], faults: [] };
    client.onEvent("down", ({ n }) => n === ++player.down || player.faults.push(`event ${n}`));
    for (const name of ["rollback", "close"])
      client.on(name, (why) => player.faults.push(why ?? name));
    return player;
  });
  let beat = 0;
  const timer = setInterval(() => {
    beat++;
    for (const [at, player] of players.entries()) {
      if ((at + beat) % 2 === 0) player.client.send("up", { n: ++player.up });
      if ((at + beat) % 20 > 0) continue;
      player.requests.push(
        outcomeOf(player.client.request("earn", { n: beat }, { timeoutMs: 60_000 })),
      );
    }
  }, 100);
  context.onTestFinished(() => clearInterval(timer));

  let restores = 0;
  for (const server of [...servers, ...servers, ...servers]) {
    restores += (await metricsOf(server.rask)).rask_restores_total;
    expect(await server.stop("SIGTERM")).toBe(0);
    await server.start();
  }
  clearInterval(timer);
  await Promise.all(players.map(({ client }) => client.request("stop", {})));

  const books = () =>
    players.map(({ client }) => [client.id, client.seats.size, { ...accountOf(client) }]);
  const expected = () =>
    players.map(({ id, up, down, requests }) => [
      id,
      4,
      { up, down, earned: requests.length, faults: 0 },
    ]);
  await expect
    .poll(
      () => JSON.stringify(books().map(sorted)) === JSON.stringify(expected().map(sorted)),
      PATIENT,
    )
    .toBe(true);
  expect(players.flatMap(({ faults }) => faults)).toEqual([]);
  expect(new Set(await Promise.all(players.flatMap(({ requests }) => requests)))).toEqual(
    new Set(["OK"]),
  );
  expect(restores).toBeGreaterThan(100);
}, 240_000);

const sorted = ([id, seats, account]) => [id, seats, Object.entries(account).sort()];

describe.for(Object.keys(PLACES))("with %s", (kind) => {
  async function place(context) {
    const newStore = await PLACES[kind](context);
    const flags = newStore.folder ? ["--store", newStore.folder] : ["--redis-store"];
    async function earnedInSave(client) {
      const store = newStore();
      await store.open();
      const save = await store.take(client.room, true).finally(() => store.close());
      return readSave(save).data[client.id];
    }
    return { newStore, flags, earnedInSave };
  }

  test("kill -9 loses no request that was answered after a save", async (context) => {
    const { newStore, flags, earnedInSave } = await place(context);
    const server = await restartable(context, flags, newStore.redis);
    const client = await join(context, server.url, { game, room: "r" });
    client.onEvent("down", () => {});
    await client.request("earn", { n: 0 });
    const [answered, outcomes] = [[], new Set()];
    let [n, isOver] = [0, false];
    const askers = times(4, async () => {
      while (!isOver && client.status !== "closed") {
        const own = ++n;
        const outcome = await outcomeOf(client.request("earn", { n: own }, { timeoutMs: 60_000 }));
        outcomes.add(outcome);
        if (outcome === "OK") answered.push(own);
      }
    });
    const random = createRandom(1);
    for (let kill = 0; kill < Number(process.env.RASK_SEEDS ?? 5); kill++) {
      // Every other kill comes right after the restore.
      const enough = answered.length + 8;
      if (kill % 2 === 0) {
        await expect.poll(() => answered.length, PATIENT).toBeGreaterThan(enough);
        await setTimeout(random() * 100);
      }
      await server.stop("SIGKILL");
      await expect.poll(() => client.status).toBe("reconnecting");
      const back = new Promise((resolve) => client.on("reconnected", resolve));
      await server.start();
      await back;
    }
    isOver = true;
    await askers;
    await server.stop("SIGKILL");
    const earned = await earnedInSave(client);
    expect([answered.filter((each) => !earned.has(each)), outcomes]).toEqual([
      [],
      new Set(["OK", "OUTCOME_UNKNOWN"]),
    ]);
  }, 120_000);

  test.skipIf(process.platform === "win32")(
    "a server that wakes after its lease cannot overwrite the newer save",
    async (context) => {
      const { newStore, flags, earnedInSave } = await place(context);
      const redis = newStore.redis ?? (await startRedis(context));
      const servers = await times(2, () => restartable(context, flags, redis));
      const stale = await join(context, servers[0].url, { game, room: "r", reconnect: false });
      stale.onEvent("down", () => {});
      await stale.request("earn", { n: 1 });
      const frozen = servers.find(({ rask }) => rask.child.pid === stale.state.process);
      const other = servers.find((server) => server !== frozen);
      frozen.rask.child.kill("SIGSTOP");
      // The frozen server finds this in its socket when it wakes, and tries to save it.
      const late = outcomeOf(stale.request("earn", { n: 666 }));

      const options = { game, resumeToken: stale.resumeToken, timeoutMs: 1000, reconnect: false };
      let client;
      await expect
        .poll(
          async () => (client = await join(context, other.url, options).catch(() => {})),
          PATIENT,
        )
        .toBeDefined();
      client.onEvent("down", () => {});
      await client.request("earn", { n: 2 });
      frozen.rask.child.kill("SIGCONT");
      expect(await late).not.toBe("OK");
      await expect.poll(async () => (await metricsOf(frozen.rask)).rask_rooms, PATIENT).toBe(0);
      await client.request("earn", { n: 3 });
      await Promise.all(servers.map((server) => server.stop("SIGKILL")));
      expect(await earnedInSave(client)).toEqual(new Set([1, 2, 3]));
    },
    120_000,
  );
});

test("a client whose only address is gone follows its room, and one whose server dies finds it on another", async (context) => {
  const redis = await startRedis(context);
  const first = await restartable(context, ["--redis-store"], redis);
  const follower = await join(context, first.url, { game, room: "r" });
  follower.onEvent("down", () => {});
  const others = await times(2, () => restartable(context, ["--redis-store"], redis));
  await first.stop("SIGTERM");
  await follower.request("earn", { n: 1 });
  await follower.close();

  await expect
    .poll(async () =>
      (await Promise.all(others.map(({ rask }) => metricsOf(rask)))).map((it) => it.rask_rooms),
    )
    .toEqual([0, 0]);
  await join(context, others[0].url, { game, room: "s", reconnect: false }).then((host) =>
    host.onEvent("down", () => {}),
  );
  const guest = await join(context, others[1].url, { game, room: "s" });
  guest.onEvent("down", () => {});
  await guest.request("earn", { n: 1 });
  const rolledBack = new Promise((resolve) => guest.on("rollback", resolve));
  await others[0].stop("SIGKILL");
  await rolledBack;
  expect([guest.state.process, accountOf(guest).earned]).toEqual([others[1].rask.child.pid, 1]);
}, 120_000);

test("rask inspect reads a folder of saves", async (context) => {
  const { folder } = await PLACES.folderStore(context);
  const server = await restartable(context, ["--store", folder]);
  const client = await join(context, server.url, { game, room: "cave", reconnect: false });
  client.onEvent("down", () => {});
  await client.request("earn", { n: 7 });
  await server.stop("SIGINT");
  const { status, stdout } = await runRask(context, ["inspect", folder]);
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(
      /^cave .*stopped, format 1.*Set\(1\) \{ 7 \}.*1 account.*1 save, 0 refused/s,
    ),
  ]);
  const { saves } = JSON.parse((await runRask(context, ["inspect", "--json", folder])).stdout);
  expect(saves).toMatchObject([
    { name: "cave", data: { 1: [7] }, entities: [{ fields: { earned: 1 } }] },
  ]);
}, 60_000);
