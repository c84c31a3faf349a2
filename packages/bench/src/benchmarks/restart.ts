import { spawn, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { quantile } from "../harness/statistics.ts";
import { withWorker, Worker } from "../harness/worker.ts";
import { freePort } from "../network/free-port.ts";
import type { RestartClientCalls } from "../workers/rask-restart-clients.ts";
import type { RestartServerCalls } from "../workers/rask-restart-server.ts";

const [SERVERS, CLIENTS, ROOMS] = [3, 200, 50];
/** Of play between two restarts. */
const REST_MS = 1500;

/** The pauses of each round, in which every server is restarted once. */
async function roll(redisUrl: string, rounds: number): Promise<number[][]> {
  const ports: number[] = [];
  const servers: Worker<RestartServerCalls>[] = [];
  const start = async (at: number): Promise<void> => {
    servers[at] = new Worker("rask-restart-server");
    await servers[at].call("start", (ports[at] ??= await freePort()), redisUrl);
  };
  try {
    for (let at = 0; at < SERVERS; at++) await start(at);
    return await withWorker(
      new Worker<RestartClientCalls>("rask-restart-clients"),
      async (clients) => {
        const pauses: number[][] = [];
        await clients.call(
          "start",
          ports.map((port) => `ws://127.0.0.1:${port}`),
          CLIENTS,
          ROOMS,
        );
        await sleep(REST_MS);
        while (pauses.length < rounds) {
          for (const [at, server] of servers.entries()) {
            await server.call("close");
            await server.stop();
            await start(at);
            await sleep(REST_MS);
          }
          pauses.push(await clients.call("takePauses"));
        }
        return pauses;
      },
    );
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

export const restart: Benchmark = async (report, { rounds }) => {
  const program = process.env.REDIS_SERVER ?? "redis-server";
  if (spawnSync(program, ["--version"]).status !== 0) return report.skip("it needs redis-server");
  const port = await freePort();
  const redis = spawn(program, ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""], {
    stdio: "ignore",
  });
  const stop = (): void => void redis.kill("SIGKILL");
  process.once("exit", stop);
  const pauses = await roll(`redis://127.0.0.1:${port}`, rounds).finally(stop);

  const table = tabulate([[{ name: "Rask" }, pauses]], {
    pauses: (round) => round.length,
    "median ms": (round) => quantile(round, 0.5),
    "p99 ms": (round) => quantile(round, 0.99),
    "longest ms": (round) => quantile(round, 1),
  });
  report.table("A rolling restart of three servers, with 200 clients in 50 rooms", table);
  report.target("the pause at the 99th percentile, in s", quantile(pauses.flat(), 0.99) / 1000, [
    "at most",
    1,
  ]);
};
