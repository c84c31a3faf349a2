import { chosen, heatsOf, RASK, SOCKET_IO } from "../harness/contestants.ts";
import { bytesRatio, COLUMNS, CPU, doubtAbout, MEMORY, play } from "../harness/match.ts";
import { cell, tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";

/** Players who all move and see their room. */
export function server(roomSize: number): Benchmark {
  return async (report, settings) => {
    const heats = heatsOf(settings);
    const [first, ...others] = heats.map(({ rask, colyseus, floor }) => [rask, colyseus, floor]);
    const contestants = chosen([...first!.toSpliced(2, 0, SOCKET_IO), ...others.flat()], settings);
    const load = { clients: settings.clients ?? 256, roomSize, moving: true };
    const runs = await interleave(contestants, settings.rounds, (c) => play(c, load, settings));
    const table = tabulate(runs, COLUMNS);
    report.table(
      `${load.clients} clients in rooms of ${roomSize}, for each client and tick`,
      table,
    );

    for (const { rask, colyseus, floor } of heats) {
      const doubt = doubtAbout(runs.get(rask), runs.get(colyseus));
      const ratio = (column: string): number =>
        cell(table, rask.name, column) / cell(table, colyseus.name, column);
      const versus = `Rask / ${colyseus.name}`;
      report.target(`CPU, ${versus}`, ratio(CPU), ["at most", 0.85], doubt);
      report.target(`bytes, ${versus}`, bytesRatio(table, rask, colyseus), ["at most", 0.8], doubt);
      report.target(`memory, ${versus}`, ratio(MEMORY), ["below", 1], doubt);
      report.ratio(
        `CPU, ${floor.name} / ${colyseus.name}`,
        cell(table, floor.name, CPU) / cell(table, colyseus.name, CPU),
      );
    }
    report.ratio(
      "CPU, Rask / Socket.IO",
      cell(table, RASK.name, CPU) / cell(table, SOCKET_IO.name, CPU),
    );
    report.ratio("bytes, Rask / Socket.IO", bytesRatio(table, RASK, SOCKET_IO));
  };
}
