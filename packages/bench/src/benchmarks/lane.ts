import { otherRasks, RASK_DATAGRAMS, RASK_WEBSOCKET } from "../harness/contestants.ts";
import { COLUMNS, CPU, doubtAbout, MEMORY, play, type Run, SEEN } from "../harness/match.ts";
import { cell, tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";

/** What the datagram lane costs the server. */
export const lane: Benchmark = async (report, settings) => {
  const load = { clients: 64, roomSize: 8, moving: true, aged: true };
  const contestants = [RASK_WEBSOCKET, RASK_DATAGRAMS, ...otherRasks(settings)];
  const runs = await interleave(contestants, settings.rounds, (contestant) =>
    play(contestant, load, settings),
  );
  const table = tabulate<Run>(runs, {
    [CPU]: COLUMNS[CPU],
    [MEMORY]: COLUMNS[MEMORY],
    [SEEN]: COLUMNS[SEEN],
    "on lane %": ({ clients }) => 100 * clients.laneShare,
  });
  report.table("64 clients in rooms of 8, for each client and tick", table);
  const doubt = doubtAbout(...runs.values());
  report.ratio(
    `CPU, datagrams / WebSocket${doubt ? ` (${doubt})` : ""}`,
    cell(table, RASK_DATAGRAMS.name, CPU) / cell(table, RASK_WEBSOCKET.name, CPU),
  );
};
