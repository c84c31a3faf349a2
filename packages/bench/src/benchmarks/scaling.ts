import { BARE_WS, chosen, RASK } from "../harness/contestants.ts";
import { COLUMNS, CPU, doubtAbout, play } from "../harness/match.ts";
import { cell, tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";

const CLIENTS = [100, 300, 1000];

/** The floor runs too: what a socket costs also varies with the load. */
export const scaling: Benchmark = async (report, settings) => {
  const subjects = chosen([RASK, BARE_WS], settings).flatMap((contestant) =>
    CLIENTS.map((clients) => ({ name: `${contestant.name}, ${clients}`, contestant, clients })),
  );
  const runs = await interleave(subjects, settings.rounds, ({ contestant, clients }) =>
    play(contestant, { clients, roomSize: 10, moving: true }, settings),
  );
  const table = tabulate(runs, COLUMNS);
  report.table("100 to 1,000 clients in rooms of 10, for each client and tick", table);

  const change = (name: string, clients: number): number =>
    100 * (cell(table, `${name}, ${clients}`, CPU) / cell(table, `${name}, 100`, CPU) - 1);
  for (const subject of subjects.filter(({ clients }) => clients > 100)) {
    const { contestant, clients } = subject;
    const percent = change(contestant.name, clients);
    const name = `${contestant.name}, % ${percent < 0 ? "less" : "more"} CPU each at ${clients} than at 100`;
    const doubt = doubtAbout(runs.get(subject));
    if (contestant === RASK) report.target(name, Math.abs(percent), ["at most", 20], doubt);
    else report.ratio(doubt ? `${name} (${doubt})` : name, Math.abs(percent));
  }
};
