import { chosen, type Contestant, type Heat, heatsOf, RASK } from "../harness/contestants.ts";
import { cell, type Report, type Table } from "../harness/report.ts";
import type { Benchmark, Settings } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";
import { type Launch, withWorker, Worker } from "../harness/worker.ts";
import type { NestedBytesCalls } from "../workers/rask-nested-bytes.ts";
import { LINE_BYTES } from "../workload/nested/contents.ts";
import type { NestedCalls, TickCost } from "../workload/nested/run-library.ts";
import { RULES, type WorkName } from "../workload/nested/works.ts";
import { TICK_RATE } from "../workload/setup.ts";

/** The compiler takes most of a second to finish with either library. */
const WARM_UPS = 12;
const TURNS_A_ROUND = 3;
/** What one turn should take. */
const TURN_US = 80_000;

interface Subject {
  readonly name: string;
  readonly library: string;
  readonly launch?: Launch;
  readonly work: WorkName;
  readonly clients: number;
  readonly decodes: boolean;
}

type Turn<Sample> = (worker: Worker<NestedCalls>, subject: Subject) => Promise<Sample>;

/** Each subject has a process of its own. They take turns, and are checked at the end. */
async function measure<Each extends Subject, Sample>(
  subjects: Each[],
  { rounds }: Settings,
  turn: Turn<Sample>,
): Promise<Map<Each, Sample[]>> {
  const workers = new Map(
    subjects.map((each) => [each, new Worker<NestedCalls>(`${each.library}-nested`, each.launch)]),
  );
  const take = (subject: Each): Promise<Sample> => turn(workers.get(subject)!, subject);
  try {
    for (const [{ work, clients, decodes }, worker] of workers) {
      await worker.call("open", work, clients, decodes);
    }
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

/** Ticks differ a thousandfold in cost, so each subject's count follows from its last turn. */
function playing(): Turn<TickCost> {
  const ticks = new Map<Subject, number>();
  return async (worker, subject) => {
    const cost = await worker.call("play", ticks.get(subject) ?? 50);
    ticks.set(subject, Math.ceil(TURN_US / (cost.serverUs + cost.clientUs)));
    return cost;
  };
}

/** Times one side. The server runs without a decoding client, whose garbage it would collect. */
async function timeSide(
  contestants: Contestant[],
  settings: Settings,
  side: "server" | "client",
  columns: Record<string, Pick<Subject, "work" | "clients">>,
): Promise<Table> {
  const subjects = contestants.flatMap((each) =>
    Object.entries(columns).map(([column, load]) => ({
      ...each,
      ...load,
      column,
      decodes: side === "client",
    })),
  );
  const table: Table = {};
  for (const [{ name, column }, costs] of await measure(subjects, settings, playing())) {
    (table[name] ??= {})[column] = costs.map((cost) => cost[`${side}Us`]);
  }
  return table;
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
        await worker.call("open", work, 1, true);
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
  const columns = { [small]: { work: small, clients: 1 }, [large]: { work: large, clients: 1 } };
  for (const side of ["server", "client"] as const) {
    const table = await timeSide(contestantsOf(heats, settings), settings, side, columns);
    report.table(`A tick that changes one cell, in µs on the ${side}`, table);
    const growth = cell(table, RASK.name, large) / cell(table, RASK.name, small);
    report.target(`${side} CPU, 100,000 / 1,000 cells`, growth, ["at most", 1.5]);
  }
}

async function inventory(report: Report, heats: Heat[], settings: Settings): Promise<void> {
  const load = (clients: number): Pick<Subject, "work" | "clients"> => ({
    work: "inventory",
    clients,
  });
  const sides = [
    ["server", { "1 client": load(1), "8 clients": load(8), "32 clients": load(32) }],
    ["client", { "each client": load(1) }],
  ] as const;
  for (const [side, columns] of sides) {
    const table = await timeSide(contestantsOf(heats, settings), settings, side, columns);
    report.table(`A tick of 20 edits to 100 inventories, in µs on the ${side}`, table);
    for (const { rask, colyseus } of heats) {
      for (const column of Object.keys(columns)) {
        const ratio = cell(table, rask.name, column) / cell(table, colyseus.name, column);
        report.target(`${side} CPU, ${column}, Rask / ${colyseus.name}`, ratio, ["at most", 1]);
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
    const subjects = contestants.map((each) => ({ ...each, work, clients: 0, decodes: false }));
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
