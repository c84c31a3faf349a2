import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "@rask/client";
import { createServer, type Server } from "@rask/server";
import { cell, tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";

const FILES = 5000;
const nameOf = (n: number): string => `level-${n % 50}/tile-${n}.txt`;

/** About 6 MB. */
function atlasOf(version: number): Uint8Array {
  const region = (_: unknown, n: number): string => `region-${version}-${n}\nbounds:0,0,8,8\n`;
  return Buffer.from(`page.png\nsize:8,8\n${Array.from({ length: 200_000 }, region).join("")}`);
}

async function longestPauseMs(work: () => Promise<void>): Promise<number> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(20);
  await work();
  await sleep(20);
  delays.disable();
  return delays.max / 1e6;
}

/** The processor time of both ends, which share this process. */
async function loadingMs(url: string, calls: number): Promise<number> {
  const client = await connect(url, { load: [] });
  await client.loaded();
  const before = process.cpuUsage();
  await Promise.all(Array.from({ length: calls }, (_, n) => client.load(nameOf(n))));
  const { user, system } = process.cpuUsage(before);
  await client.close();
  return (user + system) / 1000;
}

async function pauses(server: Server, path: string, rounds: number): Promise<Map<Way, number[]>> {
  let version = 0;
  const save = async (atlas: Uint8Array): Promise<void> => {
    const before = server.resources.get("saved.atlas");
    await writeFile(join(path, "saved.atlas"), atlas);
    while (server.resources.get("saved.atlas") === before) await sleep(10);
  };
  const ways: Way[] = [
    { name: "saved", change: save },
    {
      name: "resources.set",
      change: async (atlas) => void server.resources.set("set.atlas", atlas),
    },
  ];
  return interleave(ways, rounds, ({ change }) => {
    const atlas = atlasOf(++version);
    return longestPauseMs(() => change(atlas));
  });
}

interface Way {
  readonly name: string;
  change(atlas: Uint8Array): Promise<void>;
}

async function withServer(
  path: string,
  watch: boolean,
  use: (server: Server, url: string) => Promise<void>,
): Promise<void> {
  const server = createServer({ resources: { folder: path, watch } });
  try {
    await use(server, (await server.listen()).url);
  } finally {
    await server.close();
  }
}

export const folder: Benchmark = async (report, { rounds }) => {
  const path = await mkdtemp(join(tmpdir(), "rask-bench-"));
  try {
    for (let n = 0; n < 50; n++) await mkdir(join(path, `level-${n}`));
    for (let n = 0; n < FILES; n++) await writeFile(join(path, nameOf(n)), `${n}`.repeat(1000));

    await withServer(path, false, async (_, url) => {
      // The first client's files are yet to be compressed.
      await loadingMs(url, 2000);
      const counts = [500, 2000].map((calls) => ({ name: `${calls} calls`, calls }));
      const runs = await interleave(counts, rounds, ({ calls }) => loadingMs(url, calls));
      const table = tabulate(runs, { "CPU ms": (cpuMs) => cpuMs });
      report.table("Promise.all of client.load", table);
      const growth = cell(table, "2000 calls", "CPU ms") / cell(table, "500 calls", "CPU ms") / 4;
      report.target("CPU for each of 2,000 calls, of that of 500", growth, ["at most", 1.5]);
    });
    await withServer(path, true, async (server) => {
      const table = tabulate(await pauses(server, path, rounds), { ms: (pauseMs) => pauseMs });
      report.table("The server's longest pause for a 6 MB atlas among 5,000 files", table);
      const share = cell(table, "saved", "ms") / cell(table, "resources.set", "ms");
      report.target("pause of a save, of that of resources.set", share, ["at most", 0.2]);
    });
  } finally {
    await rm(path, { recursive: true });
  }
};
