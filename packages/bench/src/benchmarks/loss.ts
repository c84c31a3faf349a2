import { setTimeout as sleep } from "node:timers/promises";
import { chosen, COLYSEUS, RASK_DATAGRAMS, RASK_WEBSOCKET } from "../harness/contestants.ts";
import { watchMachine } from "../harness/machine.ts";
import { COLUMNS, CPU, Match, type Run } from "../harness/match.ts";
import { cell, format, type Report, type Table } from "../harness/report.ts";
import type { Benchmark, Settings } from "../harness/settings.ts";
import { LossyNetwork, obstacle } from "../network/lossy-network.ts";

export const LOSS_PERCENTS = [0, 1, 5, 10];
export const ROUND_TRIPS_MS = [0, 50];
export const LOSS_CONTESTANTS = [RASK_DATAGRAMS, RASK_WEBSOCKET, COLYSEUS];
/** The entities that change every tick. A hundred nearly fill one packet of Rask's. */
export const PACKET_SIZES = { small: 0, full: 100 };
export const P99 = "p99 ms";
const BUSY = "machine busy %";
/** Above this, waiting for a processor adds to the age. */
const MAX_BUSY_PERCENT = 75;
/** Where the target is judged. A tail over TCP rests on few stalls, so that gets long rounds. */
const TARGET = { size: "small", percent: 5, seconds: 60 };

type Size = keyof typeof PACKET_SIZES;

export function lossTitle(size: string, roundTripMs: number): string {
  return `Age of state: ${size} packets, ${roundTripMs ? `${roundTripMs} ms round trip` : "no delay"}`;
}

export function lossRow(name: string, percent: number): string {
  return `${percent}% loss, ${name}`;
}

interface Outcome {
  readonly name: string;
  readonly run: Run;
  readonly droppedPercent: number;
  readonly busyPercent: number;
  /** Every client had the last values soon after the loss ended. */
  readonly recovered: boolean;
}

interface Trial {
  readonly size: Size;
  readonly roundTripMs: number;
  readonly percent: number;
  readonly seconds: number;
}

/** All contestants play at once, each on a network of its own, so that a busy spell falls on all. */
async function playOnce(trial: Trial, settings: Settings): Promise<Outcome[]> {
  const entities = PACKET_SIZES[trial.size];
  const load = { clients: 8, roomSize: 2, moving: true, aged: true, entities, changing: entities };
  const cells = chosen(LOSS_CONTESTANTS, settings).map((contestant) => ({
    contestant,
    network: new LossyNetwork(),
  }));
  const matches: Match[] = [];
  try {
    for (const { network } of cells) await network.open(trial.roundTripMs);
    matches.push(...cells.map(({ contestant, network }) => new Match(contestant, load, network)));
    await Promise.all(matches.map((match) => match.start()));
    for (const { network } of cells) network.drop(trial.percent);
    await sleep(2000);
    await Promise.all(matches.map((match) => match.begin()));
    const busy = watchMachine();
    await sleep(1000 * trial.seconds);
    const busyPercent = 100 * busy();
    const runs = await Promise.all(matches.map((match) => match.end()));
    const outcomes = cells.map(({ contestant: { name }, network }, index) => ({
      name,
      run: runs[index]!,
      droppedPercent: network.heal(),
      busyPercent,
    }));
    return await Promise.all(
      outcomes.map(async (outcome, index) => {
        // Heavy loss can cost a peer its connection, which is a result. For Rask it is a fault.
        const recovered = await matches[index]!.verify().then(
          () => true,
          (error: unknown) => (outcome.name === COLYSEUS.name ? false : Promise.reject(error)),
        );
        return { ...outcome, recovered };
      }),
    );
  } finally {
    await Promise.all(matches.map((match) => match.stop()));
    for (const { network } of cells) network.close();
  }
}

function addRound(table: Table, percent: number, outcome: Outcome): void {
  const { name, run, droppedPercent, busyPercent } = outcome;
  const { ageMs, laneShare, roundTripMs } = run.clients;
  const samples = {
    "median ms": [ageMs.median],
    [P99]: [ageMs.p99],
    "worst ms": [ageMs.worst],
    "on lane %": name === RASK_DATAGRAMS.name ? [100 * laneShare] : [],
    [CPU]: [COLUMNS[CPU](run)],
    "dropped %": [droppedPercent],
    "round trip ms": name === COLYSEUS.name ? [] : [roundTripMs],
    [BUSY]: [busyPercent],
  };
  const row = (table[lossRow(name, percent)] ??= {});
  for (const [column, values] of Object.entries(samples)) (row[column] ??= []).push(...values);
}

async function measure(
  report: Report,
  size: Size,
  roundTripMs: number,
  settings: Settings,
): Promise<void> {
  const table: Table = {};
  for (const percent of settings.quick ? [0, TARGET.percent] : LOSS_PERCENTS) {
    const isJudged = size === TARGET.size && percent === TARGET.percent;
    const usual = isJudged ? TARGET.seconds : percent > 0 ? 20 : 10;
    const seconds = settings.seconds ?? (settings.quick ? 5 : usual);
    for (let round = 0; round < (isJudged ? settings.rounds : 1); round++) {
      for (const outcome of await playOnce({ size, roundTripMs, percent, seconds }, settings)) {
        addRound(table, percent, outcome);
        if (outcome.recovered) continue;
        const row = lossRow(outcome.name, percent);
        report.note(`${row}, ${size}, ${roundTripMs} ms: some clients never caught up`);
      }
    }
  }
  report.table(lossTitle(size, roundTripMs), table);
  const judged = (name: string, column: string): number =>
    cell(table, lossRow(name, TARGET.percent), column);
  const ratio = judged(RASK_DATAGRAMS.name, P99) / judged(COLYSEUS.name, P99);
  const name = `p99 at ${TARGET.percent}% loss, ${size}, ${format(roundTripMs)} ms: datagrams / Colyseus`;
  const isBusy = judged(COLYSEUS.name, BUSY) > MAX_BUSY_PERCENT;
  const doubt = isBusy ? "the machine was too busy" : undefined;
  if (size === TARGET.size) report.target(name, ratio, ["at most", 0.5], doubt);
  else report.ratio(name, ratio);
}

export const loss: Benchmark = async (report, settings) => {
  for (const roundTripMs of ROUND_TRIPS_MS) {
    const reason = obstacle(roundTripMs);
    if (reason && roundTripMs === 0) return report.skip(reason);
    if (reason) return report.note(`the ${roundTripMs} ms round trip is skipped: ${reason}`);
    for (const size of Object.keys(PACKET_SIZES) as Size[]) {
      await measure(report, size, roundTripMs, settings);
    }
  }
};
