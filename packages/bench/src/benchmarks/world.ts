import { chosen, COLYSEUS, heatsOf, RASK } from "../harness/contestants.ts";
import {
  BYTES,
  bytesRatio,
  COLUMNS,
  CPU,
  doubtAbout,
  MEMORY,
  play,
  type Run,
} from "../harness/match.ts";
import { cell, tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";

export const world: Benchmark = async (report, settings) => {
  const heats = heatsOf(settings);
  const contestants = chosen(
    heats.flatMap(({ rask, colyseus }) => [rask, colyseus]),
    settings,
  );
  const load = { clients: 32, roomSize: 32, entities: 1000, changing: 100 };
  const runs = await interleave(contestants, settings.rounds, (c) => play(c, load, settings));
  const table = tabulate(runs, COLUMNS);
  report.table("1,000 entities, 100 changing, 32 clients, for each client and tick", table);

  for (const { rask, colyseus } of heats) {
    const doubt = doubtAbout(runs.get(rask), runs.get(colyseus));
    const versus = `Rask / ${colyseus.name}`;
    const ratio = (column: string): number =>
      cell(table, rask.name, column) / cell(table, colyseus.name, column);
    report.target(`CPU, ${versus}`, ratio(CPU), ["at most", 1], doubt);
    report.target(`bytes, ${versus}`, bytesRatio(table, rask, colyseus), ["at most", 0.8], doubt);
    report.target(`memory, ${versus}`, ratio(MEMORY), ["below", 1], doubt);
  }
};

/** With few clients, so that the cost of sockets does not hide that of entities. */
export const tick: Benchmark = async (report, settings) => {
  const small = { name: "1,000 entities", entities: 1000 };
  const large = { name: "10,000 entities", entities: 10_000 };
  const runs = await interleave([small, large], settings.rounds, ({ entities }) =>
    play(RASK, { clients: 4, roomSize: 4, entities, changing: 100 }, settings),
  );
  const table = tabulate<Run>(runs, {
    ...COLUMNS,
    [CPU]: ({ server }) => server.cpuUs / server.steps,
    [BYTES]: ({ server }) => server.bytesSent / server.steps,
  });
  report.table("100 changing entities, 4 clients, for each tick of the room", table);
  const ratio = cell(table, large.name, CPU) / cell(table, small.name, CPU);
  report.target("CPU, 10,000 / 1,000", ratio, ["at most", 1.5], doubtAbout(...runs.values()));
};

export const idle: Benchmark = async (report, settings) => {
  const load = { clients: 8, roomSize: 8, entities: 1000 };
  // Long enough for several heartbeats. Bytes do not depend on the CPU, so both run at once.
  const seconds = settings.seconds ?? (settings.quick ? 3 : 12);
  const runs = await Promise.all(
    chosen([RASK, COLYSEUS], settings).map(async (c): Promise<[typeof c, Run[]]> => [
      c,
      [await play(c, load, { ...settings, seconds })],
    ]),
  );
  const table = tabulate(runs, {
    [BYTES]: ({ server }) => server.bytesSent / server.seconds / load.clients,
  });
  report.table("An idle room of 1,000 entities, for each client and second", table);
  report.target("bytes a second", cell(table, RASK.name, BYTES), ["below", 100]);
};
