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
/** The loss at which the target is judged. */
const TARGET_PERCENT = 5;

/** A percentile over TCP rests on few stalls, so the cells behind a verdict run longest. */
function secondsAt(percent: number, { seconds, quick }: Settings): number {
  return seconds ?? (quick ? 5 : percent === TARGET_PERCENT ? 60 : percent > 0 ? 20 : 10);
}

export function lossTitle(size: string, roundTripMs: number): string {
  return `Age of state: ${size} packets, ${roundTripMs ? `${roundTripMs} ms round trip` : "no delay"}`;
}

export function lossRow(name: string, percent: number): string {
  return `${percent}% loss, ${name}`;
}

interface Outcome {
  readonly name: string;
  readonly size: string;
  readonly run: Run;
  readonly droppedPercent: number;
  readonly busyPercent: number;
  /** Every client had the last values soon after the loss ended. */
  readonly recovered: boolean;
}

/** All contestants and both sizes play at once, each on a network of its own. */
async function playOnce(
  percent: number,
  roundTripMs: number,
  settings: Settings,
): Promise<Outcome[]> {
  const cells = Object.entries(PACKET_SIZES).flatMap(([size, entities]) =>
    chosen(LOSS_CONTESTANTS, settings).map((contestant) => ({
      contestant,
      size,
      load: { clients: 8, roomSize: 2, moving: true, aged: true, entities, changing: entities },
      network: new LossyNetwork(),
    })),
  );
  const matches: Match[] = [];
  try {
    for (const { network } of cells) await network.open(roundTripMs);
    matches.push(
      ...cells.map(({ contestant, load, network }) => new Match(contestant, load, network)),
    );
    await Promise.all(matches.map((match) => match.start()));
    for (const { network } of cells) network.drop(percent);
    await sleep(2000);
    await Promise.all(matches.map((match) => match.begin()));
    const busy = watchMachine();
    await sleep(1000 * secondsAt(percent, settings));
    const busyPercent = 100 * busy();
    const runs = await Promise.all(matches.map((match) => match.end()));
    const outcomes = cells.map(({ contestant: { name }, size, network }, index) => ({
      name,
      size,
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

async function measure(report: Report, roundTripMs: number, settings: Settings): Promise<void> {
  const tables: Record<string, Table> = {};
  for (const percent of settings.quick ? [0, TARGET_PERCENT] : LOSS_PERCENTS) {
    for (const outcome of await playOnce(percent, roundTripMs, settings)) {
      const { name, size, run, droppedPercent, busyPercent } = outcome;
      if (!outcome.recovered) {
        report.note(
          `${lossRow(name, percent)}, ${size}, ${roundTripMs} ms: some clients never caught up`,
        );
      }
      const { ageMs, laneShare, roundTripMs: measuredMs } = run.clients;
      (tables[size] ??= {})[lossRow(name, percent)] = {
        "median ms": [ageMs.median],
        [P99]: [ageMs.p99],
        "worst ms": [ageMs.worst],
        "on lane %": name === RASK_DATAGRAMS.name ? [100 * laneShare] : [],
        [CPU]: [COLUMNS[CPU](run)],
        "dropped %": [droppedPercent],
        "round trip ms": name === COLYSEUS.name ? [] : [measuredMs],
        [BUSY]: [busyPercent],
      };
    }
  }
  for (const [size, table] of Object.entries(tables)) {
    report.table(lossTitle(size, roundTripMs), table);
    const p99 = (name: string): number => cell(table, lossRow(name, TARGET_PERCENT), P99);
    const ratio = p99(RASK_DATAGRAMS.name) / p99(COLYSEUS.name);
    const name = `p99 at ${TARGET_PERCENT}% loss, ${size}, ${format(roundTripMs)} ms: datagrams / Colyseus`;
    const isBusy = cell(table, lossRow(COLYSEUS.name, TARGET_PERCENT), BUSY) > MAX_BUSY_PERCENT;
    const doubt = isBusy ? "the machine was too busy" : undefined;
    if (size === "small") report.target(name, ratio, ["at most", 0.5], doubt);
    else report.ratio(name, ratio);
  }
}

export const loss: Benchmark = async (report, settings) => {
  for (const roundTripMs of ROUND_TRIPS_MS) {
    const reason = obstacle(roundTripMs);
    if (!reason) await measure(report, roundTripMs, settings);
    else if (roundTripMs === 0) return report.skip(reason);
    else report.note(`the ${roundTripMs} ms round trip is skipped: ${reason}`);
  }
};
