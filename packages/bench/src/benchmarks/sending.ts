import { cell, type Table, tabulate } from "../harness/report.ts";
import type { Benchmark, Settings } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";
import { withWorker, Worker } from "../harness/worker.ts";
import type { SendingCalls, SendingLoad, SendingReading } from "../workers/rask-sending.ts";

const CPU_MS = "CPU ms";
const BYTES = "bytes to each player";
const WARM_UPS = 2;

interface Case extends SendingLoad {
  readonly name: string;
  /** Its budget, as a share of what the first case sends. */
  readonly budgetShare?: number;
}

/** Each case has a process of its own, and they take turns of some ticks. */
function compare(
  cases: readonly [Case, Case],
  ticks: number,
  { rounds }: Settings,
): Promise<Table> {
  return withWorker(new Worker<SendingCalls>("rask-sending"), (first) =>
    withWorker(new Worker<SendingCalls>("rask-sending"), async (second) => {
      await Promise.all([first.call("start", cases[0]), second.call("start", cases[1])]);
      const { bytes } = await first.call("run", ticks, null);
      const subjects = cases.map(({ name, budgetShare }, at) => ({
        name,
        worker: at === 0 ? first : second,
        budgetBytes: budgetShare ? budgetShare * bytes : null,
      }));
      const turn = ({ worker, budgetBytes }: (typeof subjects)[number]): Promise<SendingReading> =>
        worker.call("run", ticks, budgetBytes);
      await interleave(subjects, WARM_UPS, turn);
      const runs = await interleave(subjects, 2 * rounds, turn);
      for (const { worker, budgetBytes } of subjects) await worker.call("drain", budgetBytes);
      return tabulate(runs, { [CPU_MS]: (run) => run.cpuMs, [BYTES]: (run) => run.bytes });
    }),
  );
}

function shareOfFirst(table: Table, column: string): number {
  const [first, second] = Object.keys(table);
  return cell(table, second!, column) / cell(table, first!, column);
}

export const interest: Benchmark = async (report, settings) => {
  const one = { name: "1 player", players: 1, unseenEntities: 10_000 };
  const table = await compare([one, { ...one, name: "200 players", players: 200 }], 10, settings);
  report.table("Players who see nothing of 10,000 moving entities, for each tick", table);
  if (Object.keys(table).some((name) => cell(table, name, BYTES) > 0)) {
    throw new Error("A player was sent what it does not see.");
  }
  report.ratio("CPU, 200 players / 1", shareOfFirst(table, CPU_MS));
};

export const budget: Benchmark = async (report, settings) => {
  const under = { name: "under the budget", players: 1000 };
  for (const budgetShare of [0.75, 0.25]) {
    const over = { ...under, name: `a budget of ${100 * budgetShare}%`, budgetShare };
    const table = await compare([under, over], 4, settings);
    report.table(`1,000 moving players in one room, for each tick, with ${over.name}`, table);
    const doubt = shareOfFirst(table, BYTES) < 1 ? undefined : "the budget held nothing back";
    const ratio = shareOfFirst(table, CPU_MS);
    report.target(`CPU, ${over.name} / under it`, ratio, ["at most", 1], doubt);
  }
};
