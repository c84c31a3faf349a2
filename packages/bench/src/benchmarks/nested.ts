import { chosen, type Contestant, type Heat, heatsOf, RASK } from "../harness/contestants.ts";
import { cell, type Report, type Table, tabulate } from "../harness/report.ts";
import type { Benchmark, Settings } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";
import { type Launch, withWorker, Worker } from "../harness/worker.ts";
import type { NestedBytesCalls } from "../workers/rask-nested-bytes.ts";
import { LINE_BYTES } from "../workload/nested/contents.ts";
import type { NestedCalls, TickCost } from "../workload/nested/run-library.ts";
import { RULES, type WorkName } from "../workload/nested/works.ts";
import { TICK_RATE } from "../workload/setup.ts";

const SERVER = "server µs";
const CLIENT = "client µs";
const WARM_UPS = 2;
const TURNS_A_ROUND = 3;
/** What one turn should take. */
const TURN_US = 60_000;

interface Subject {
  readonly name: string;
  readonly library: string;
  readonly launch?: Launch;
  readonly work: WorkName;
  readonly clients: number;
}

type Turn<Sample> = (worker: Worker<NestedCalls>, subject: Subject) => Promise<Sample>;

/** Each subject has a process of its own. They take turns, and are checked at the end. */
async function measure<Sample>(
  subjects: Subject[],
  { rounds }: Settings,
  turn: Turn<Sample>,
): Promise<Map<Subject, Sample[]>> {
  const workers = new Map(
    subjects.map((each) => [each, new Worker<NestedCalls>(`${each.library}-nested`, each.launch)]),
  );
  const take = (subject: Subject): Promise<Sample> => turn(workers.get(subject)!, subject);
  try {
    for (const [{ work, clients }, worker] of workers) await worker.call("open", work, clients);
    await interleave(subjects, WARM_UPS, take);
    const samples = await interleave(subjects, TURNS_A_ROUND * rounds, take);
    for (const worker of workers.values()) await worker.call("verify");
    return samples;
  } finally {
    await Promise.all([...workers.values()].map((worker) => worker.stop()));
  }
}

function contestantsOf(heats: Heat[], settings: Settings): Contestant[] {
  return chosen(
    heats.flatMap(({ rask, colyseus }) => [rask, colyseus]),
    settings,
  );
}

function costs(samples: Map<Subject, TickCost[]>): Table {
  return tabulate(samples, {
    [SERVER]: (cost) => cost.serverUs,
    [CLIENT]: (cost) => cost.clientUs,
  });
}

async function bytes(report: Report, heats: Heat[], settings: Settings): Promise<void> {
  const ticks = TICK_RATE * (settings.quick ? 10 : 120);
  const [chat, busy, quiet] = ["cell and line", "inventory", "inventory, one edit"] as const;
  const peers = heats.map(({ colyseus }) => colyseus);
  const table: Table = {};
  const put = (row: string, work: WorkName, value: number): void => {
    (table[row] ??= {})[work] = [value];
  };
  const framed = "Rask, with WebSocket framing";
  for (const { name, library, launch } of chosen([RASK, ...peers], settings)) {
    for (const work of [chat, busy, quiet]) {
      if (library === "rask") {
        const sent = await withWorker(new Worker<NestedBytesCalls>("rask-nested-bytes"), (worker) =>
          worker.call("bytes", work, ticks),
        );
        put(name, work, sent.messages);
        put(framed, work, sent.tcp);
        continue;
      }
      await withWorker(new Worker<NestedCalls>("colyseus-nested", launch), async (worker) => {
        await worker.call("open", work, 1);
        put(name, work, (await worker.call("play", ticks)).bytes);
        await worker.call("verify");
      });
    }
  }
  report.table(`Bytes a tick, with each library's headers. A line has ${LINE_BYTES} bytes`, table);
  report.target("bytes of a cell and a line, framed", cell(table, framed, chat), ["below", 70]);
  for (const { name } of peers) {
    const ratio = (work: WorkName): number =>
      cell(table, RASK.name, work) / cell(table, name, work);
    report.target(`inventory bytes, Rask / ${name}`, ratio(busy), ["at most", 1]);
    report.ratio(`with one edit a tick, Rask / ${name}`, ratio(quiet));
  }
}

async function oneCell(report: Report, heats: Heat[], settings: Settings): Promise<void> {
  const [small, large] = ["1,000 cells", "100,000 cells"] as const;
  const subjects = contestantsOf(heats, settings).flatMap((each) =>
    [small, large].map((work) => ({ ...each, name: `${each.name}, ${work}`, work, clients: 1 })),
  );
  const ticks = new Map<Subject, number>();
  const table = costs(
    await measure(subjects, settings, async (worker, subject) => {
      const cost = await worker.call("play", ticks.get(subject) ?? 100);
      ticks.set(subject, Math.ceil(TURN_US / (cost.serverUs + cost.clientUs)));
      return cost;
    }),
  );
  report.table("A tick that changes one cell", table);
  const growth = (column: string): number =>
    cell(table, `Rask, ${large}`, column) / cell(table, `Rask, ${small}`, column);
  report.target("server CPU, 100,000 / 1,000 cells", growth(SERVER), ["at most", 1.5]);
  report.target("client CPU, 100,000 / 1,000 cells", growth(CLIENT), ["at most", 1.5]);
}

async function inventory(report: Report, heats: Heat[], settings: Settings): Promise<void> {
  for (const clients of [1, 8]) {
    const subjects = contestantsOf(heats, settings).map((each) => ({
      ...each,
      work: "inventory" as const,
      clients,
    }));
    const who = clients === 1 ? "1 client" : `${clients} clients`;
    const table = costs(await measure(subjects, settings, (worker) => worker.call("play", 1000)));
    report.table(`A tick of 20 edits to 100 inventories, ${who}`, table);
    for (const { rask, colyseus } of heats) {
      for (const [side, column] of Object.entries({ server: SERVER, client: CLIENT })) {
        const ratio = cell(table, rask.name, column) / cell(table, colyseus.name, column);
        report.target(`${side} CPU, ${who}, Rask / ${colyseus.name}`, ratio, ["at most", 1]);
      }
    }
  }
}

async function rules(report: Report, heats: Heat[], settings: Settings): Promise<void> {
  const contestants = [
    { name: "plain objects", library: "plain" },
    ...contestantsOf(heats, settings),
  ];
  const table: Table = {};
  for (const work of Object.keys(RULES) as WorkName[]) {
    const subjects = contestants.map((each) => ({ ...each, work, clients: 0 }));
    // A second write in a tick is cheaper than the first. Plain objects have no ticks.
    const samples = await measure(subjects, settings, (worker, { library }) =>
      library === "plain" ? worker.call("rule", 1, 500) : worker.call("rule", 30, 1),
    );
    table[work] = Object.fromEntries([...samples].map(([{ name }, times]) => [name, times]));
  }
  report.table("Rules on the server, in ns for each of 10,000 cells or 2,000 items", table);
  for (const { rask, colyseus } of heats) {
    for (const work of Object.keys(table)) {
      const ratio = cell(table, work, rask.name) / cell(table, work, colyseus.name);
      report.ratio(`${work}, Rask / ${colyseus.name}`, ratio);
    }
  }
}

export const nested: Benchmark = async (report, settings) => {
  const heats = heatsOf(settings);
  for (const part of [bytes, oneCell, inventory, rules]) await part(report, heats, settings);
};
