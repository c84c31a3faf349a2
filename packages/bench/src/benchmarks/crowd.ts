import { chosen, heatsOf } from "../harness/contestants.ts";
import { bytesRatio, COLUMNS, CPU, doubtAbout, MEMORY, play, type Run } from "../harness/match.ts";
import { cell, tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";

/** Players who walk among many bodies, and see those that are near. */
export const crowd: Benchmark = async (report, settings) => {
  const heats = heatsOf(settings);
  const contestants = chosen(
    heats.flatMap(({ rask, colyseus }) => [rask, colyseus]),
    settings,
  );
  const load = { game: "crowd", clients: 100, roomSize: 100 } as const;
  const runs = await interleave(contestants, settings.rounds, (c) => play(c, load, settings));
  const table = tabulate<Run>(runs, { ...COLUMNS, "in view": ({ clients }) => clients.inView! });
  report.table("100 players among 1,000 walking bodies, for each client and tick", table);

  for (const { rask, colyseus } of heats) {
    const doubt = doubtAbout(runs.get(rask), runs.get(colyseus));
    const ratio = (column: string): number =>
      cell(table, rask.name, column) / cell(table, colyseus.name, column);
    const versus = `Rask / ${colyseus.name}`;
    report.target(`CPU, ${versus}`, ratio(CPU), ["at most", 0.5], doubt);
    report.target(`bytes, ${versus}`, bytesRatio(table, rask, colyseus), ["at most", 0.3], doubt);
    report.target(`memory, ${versus}`, ratio(MEMORY), ["below", 1], doubt);
  }
};
