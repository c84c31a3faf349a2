import { chosen, COLYSEUS, RASK_DATAGRAMS, RASK_WEBSOCKET } from "../harness/contestants.ts";
import { cell, format, type Report, type Table } from "../harness/report.ts";
import type { Benchmark, Settings } from "../harness/settings.ts";
import { obstacle } from "../network/lossy-network.ts";
import { BUSY, ON_LANE, P99, playRound, type Trial } from "../network/trial.ts";

export const LOSS_PERCENTS = [0, 1, 5, 10];
export const ROUND_TRIPS_MS = [0, 50];
export const LOSS_CONTESTANTS = [RASK_DATAGRAMS, RASK_WEBSOCKET, COLYSEUS];
/** The entities that change every tick. 240 nearly fill two packets of Rask's. */
export const PACKET_SIZES = { small: 0, full: 240 };
const BURSTS = { percent: 5, meanMs: 100 };
/** Above this, waiting for a processor adds to the age. */
const MAX_BUSY_PERCENT = 75;
/** Where the target against Colyseus is judged. */
const TARGET = { size: "small", percent: 5 };

type Size = keyof typeof PACKET_SIZES;

export function lossTitle(size: string, roundTripMs: number): string {
  return `Age of state: ${size} packets, ${roundTripMs ? `${roundTripMs} ms round trip` : "no delay"}`;
}

export function lossRow(name: string, percent: number): string {
  return `${percent}% loss, ${name}`;
}

async function measure(
  report: Report,
  size: Size,
  roundTripMs: number,
  settings: Settings,
): Promise<Table> {
  const entities = PACKET_SIZES[size];
  const load = { clients: 8, roomSize: 2, moving: true, aged: true, entities, changing: entities };
  const cases: [Partial<Trial>, (name: string) => string][] = (
    settings.quick ? [0, 5, 10] : LOSS_PERCENTS
  ).map((percent) => [{ percent }, (name) => lossRow(name, percent)]);
  if (roundTripMs > 0) cases.push([{ bursts: BURSTS }, (name) => `bursts, ${name}`]);

  const table: Table = {};
  const contestants = chosen(LOSS_CONTESTANTS, settings);
  for (let number = 0; number < settings.rounds; number++) {
    for (const [loss, rowOf] of cases) {
      // A tail over TCP rests on few stalls, so loss gets long rounds.
      const seconds = settings.seconds ?? (settings.quick ? 5 : loss.percent === 0 ? 10 : 30);
      const trial = { load, roundTripMs, seconds, ...loss };
      await playRound(trial, { contestants, number, report, table, rowOf });
    }
  }
  report.table(lossTitle(size, roundTripMs), table);
  return table;
}

function judge(report: Report, table: Table, size: Size, roundTripMs: number): void {
  const ours = (percent: number, column: string): number =>
    cell(table, lossRow(RASK_DATAGRAMS.name, percent), column);
  const doubtAt = (percent: number): string | undefined =>
    ours(percent, BUSY) > MAX_BUSY_PERCENT ? "the machine was too busy" : undefined;
  const where = `${size}, ${format(roundTripMs)} ms`;

  const { percent } = TARGET;
  const ratio = ours(percent, P99) / cell(table, lossRow(COLYSEUS.name, percent), P99);
  const name = `p99 at ${percent}% loss, ${where}: datagrams / Colyseus`;
  if (size === TARGET.size) return report.target(name, ratio, ["at most", 0.5], doubtAt(percent));
  report.ratio(name, ratio);
  const addedMs = ours(10, P99) - ours(0, P99);
  report.target(
    `ms that 10% loss adds to the p99, ${where}`,
    addedMs,
    ["at most", 70],
    doubtAt(10),
  );
  const onLane = Math.min(...(table[lossRow(RASK_DATAGRAMS.name, 10)]?.[ON_LANE] ?? [NaN]));
  report.target(`% on the lane at 10% loss, ${where}`, onLane, ["at least", 100]);
}

export const loss: Benchmark = async (report, settings) => {
  for (const roundTripMs of ROUND_TRIPS_MS) {
    const reason = obstacle(roundTripMs);
    if (reason && roundTripMs === 0) return report.skip(reason);
    if (reason) return report.note(`the ${roundTripMs} ms round trip is skipped: ${reason}`);
    for (const size of Object.keys(PACKET_SIZES) as Size[]) {
      judge(report, await measure(report, size, roundTripMs, settings), size, roundTripMs);
    }
  }
};
