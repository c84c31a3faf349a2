import { setTimeout as sleep } from "node:timers/promises";
import { RASK } from "../harness/contestants.ts";
import { Match, type Run } from "../harness/match.ts";
import { cell, tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";
import { type Relay, type Shape, startRelay } from "../network/shaping-relay.ts";

const RESOURCE_BYTES = 20_000_000;
const LINK: Shape = { bitsPerSecond: 20_000_000, roundTripMs: 50 };

/** Measures from the request until every client has the checked resource. */
async function downloadAll(clients: number, shape?: Shape): Promise<Run> {
  const load = { clients, roomSize: 1, entities: 1, changing: 1, aged: true };
  const match = new Match(RASK, { ...load, resourceBytes: RESOURCE_BYTES });
  let relay: Relay | undefined;
  try {
    await match.start(shape && (async (port) => (relay = await startRelay(port, shape)).port));
    await sleep(500);
    await match.begin();
    await match.clients.call("download");
    const run = await match.end();
    await match.verify();
    return run;
  } finally {
    await match.stop();
    relay?.close();
  }
}

export const download: Benchmark = async (report, { rounds }) => {
  const table = tabulate(await interleave([RASK], rounds, () => downloadAll(1, LINK)), {
    "share of link %": ({ clients }) =>
      (800 * RESOURCE_BYTES) / clients.seconds / LINK.bitsPerSecond,
    "median age ms": ({ clients }) => clients.ageMs.median,
    "p99 age ms": ({ clients }) => clients.ageMs.p99,
    "worst age ms": ({ clients }) => clients.ageMs.worst,
  });
  report.table("Playing while 20 MB download at 20 Mbit/s, with a 50 ms round trip", table);
  report.target("p99 age of state, ms", cell(table, RASK.name, "p99 age ms"), ["at most", 200]);
  report.target("share of link, %", cell(table, RASK.name, "share of link %"), ["at least", 80]);
};

export const downloadMemory: Benchmark = async (report) => {
  const table = tabulate(await interleave([RASK], 1, () => downloadAll(100)), {
    "peak growth MiB": ({ server }) => server.peakGrowthBytes / 2 ** 20,
    "final RSS MiB": ({ server }) => server.rssBytes / 2 ** 20,
    seconds: ({ clients }) => clients.seconds,
  });
  report.table("The server while 100 clients download 20 MB each", table);
  report.target("MiB added", cell(table, RASK.name, "peak growth MiB"), ["below", 100]);
};
