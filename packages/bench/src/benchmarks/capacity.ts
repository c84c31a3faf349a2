import { chosen, otherRasks, RASK_DATAGRAMS, RASK_WEBSOCKET } from "../harness/contestants.ts";
import { cell, type Report, type Table } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { obstacle } from "../network/lossy-network.ts";
import { DOWNLOAD, P99, playRound, type Trial, UPDATES } from "../network/trial.ts";
import type { Load } from "../workload/setup.ts";
import { LOSS_CONTESTANTS } from "./loss.ts";

interface Case extends Omit<Trial, "seconds"> {
  readonly name: string;
  readonly seconds?: number;
}

/** One client watches so many entities, which all change in every tick. 500 take about 550 kbit/s. */
function watching(entities: number): Load {
  return { clients: 1, roomSize: 1, aged: true, entities, changing: entities };
}

/** A short queue drops packets before it delays them much, and a long one the other way round. */
function capped(name: string, bitsPerSecond: number, hasDownload: boolean): Case[] {
  return [50, 300].map((queueMs) => ({
    name: `${name}, a queue of ${queueMs} ms`,
    load: watching(500),
    roundTripMs: 50,
    cap: { bitsPerSecond, queueMs },
    hasDownload,
  }));
}

function judge(report: Report, table: Table, { name, cap, load, hasDownload }: Case): void {
  const [lane, socket] = [RASK_DATAGRAMS.name, RASK_WEBSOCKET.name];
  const ratio = (column: string, ours: string, theirs: string): number =>
    cell(table, ours, column) / cell(table, theirs, column);
  if (!cap) {
    const updates = ratio(UPDATES, lane, socket);
    return report.target(`${name}: updates, datagrams / WebSocket`, updates, ["at least", 0.9]);
  }
  for (const ours of [lane, socket]) {
    const label = `${name}, ${ours}`;
    if (load.isCold) report.target(`${label}: ${P99}`, cell(table, ours, P99), ["at most", 1500]);
    else
      report.target(`${label}: p99 / other's`, ratio(P99, ours, `${ours}, other`), ["at most", 1]);
    if (!hasDownload) continue;
    report.target(`${label}: ${DOWNLOAD}`, cell(table, ours, DOWNLOAD), ["at least", 100 / 3]);
  }
}

function benchmarkOf(cases: Case[]): Benchmark {
  return async (report, settings) => {
    const reason = obstacle(50);
    if (reason) return report.skip(reason);
    const contestants = chosen([...LOSS_CONTESTANTS, ...otherRasks(settings)], settings);
    for (const each of cases) {
      const table: Table = {};
      const seconds = settings.seconds ?? (settings.quick ? 5 : (each.seconds ?? 30));
      for (let number = 0; number < settings.rounds; number++) {
        const round = { contestants, number, report, table, rowOf: (name: string) => name };
        await playRound({ ...each, seconds }, round);
      }
      report.table(`Age of state: ${each.name}`, table);
      judge(report, table, each);
    }
  };
}

export const wideLink = benchmarkOf(
  [500, 1500].map((entities) => ({
    name: `${entities} entities, 100 ms, no cap`,
    load: watching(entities),
    roundTripMs: 100,
    seconds: 10,
  })),
);

export const slowLink = benchmarkOf([
  {
    name: "300 entities, 600 ms, 200 kbit/s, from the join",
    load: { ...watching(300), isCold: true },
    roundTripMs: 600,
    cap: { bitsPerSecond: 200_000, queueMs: 10_000 },
    seconds: 20,
  },
]);

export const overloadedLink = benchmarkOf(capped("400 kbit/s", 400_000, false));
export const sharedLink = benchmarkOf(capped("700 kbit/s with a download", 700_000, true));
