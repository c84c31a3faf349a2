import { setTimeout as sleep } from "node:timers/promises";
import type { Contestant } from "../harness/contestants.ts";
import { watchMachine } from "../harness/machine.ts";
import { BYTES, COLUMNS, CPU, Match, type Run } from "../harness/match.ts";
import type { Report, Table } from "../harness/report.ts";
import { Worker } from "../harness/worker.ts";
import type { DownloadCalls } from "../workers/tcp-download.ts";
import { type Load, TICK_RATE } from "../workload/setup.ts";
import { type Bursts, startBursts } from "./bursts.ts";
import { type Cap, LossyNetwork } from "./lossy-network.ts";

export const P99 = "p99 ms";
export const UPDATES = "updates/s";
export const ON_LANE = "on lane %";
export const DOWNLOAD = "download %";
export const BUSY = "machine busy %";
const WARM_UP_MS = 2000;

/** Some work on some network. */
export interface Trial {
  readonly load: Load;
  readonly roundTripMs: number;
  readonly seconds: number;
  /** Of random loss, in each direction. */
  readonly percent?: number;
  readonly bursts?: Bursts;
  /** It holds from before the clients join. */
  readonly cap?: Cap;
  /** A TCP download shares the link. */
  readonly hasDownload?: boolean;
}

/** A contestant on a network of its own. */
class Cell {
  readonly contestant: Contestant;
  readonly network: LossyNetwork = new LossyNetwork();
  match: Match | undefined;
  readonly #trial: Trial;
  #download: Record<"server" | "client", Worker<DownloadCalls>> | undefined;
  #downloadedBefore: number = 0;

  constructor(contestant: Contestant, trial: Trial) {
    this.contestant = contestant;
    this.#trial = trial;
  }

  async open(): Promise<void> {
    await this.network.open(this.#trial.roundTripMs);
    if (this.#trial.cap) this.network.cap(this.#trial.cap);
    this.match = new Match(this.contestant, this.#trial.load, this.network);
  }

  async disturb(): Promise<void> {
    const { serverPrefix, clientPrefix, serverAddress } = this.network;
    this.network.drop(this.#trial.percent ?? 0);
    if (!this.#trial.hasDownload) return;
    const server = new Worker<DownloadCalls>("tcp-download", { prefix: serverPrefix });
    const client = new Worker<DownloadCalls>("tcp-download", { prefix: clientPrefix });
    this.#download = { server, client };
    await client.call("fetch", serverAddress, await server.call("serve", serverAddress));
  }

  async begin(): Promise<void> {
    await this.match!.begin();
    this.#downloadedBefore = (await this.#download?.client.call("receivedBytes")) ?? 0;
  }

  /** Returns the samples of a row. */
  async end(): Promise<Record<string, number[]>> {
    const run: Run = await this.match!.end();
    const downloaded = await this.#download?.client.call("receivedBytes");
    await this.#stopDownload();
    const { ageMs, laneShare, roundTripMs, seenShare, seconds } = run.clients;
    const { library, datagrams } = this.contestant;
    const linkBytes = (seconds * (this.#trial.cap?.bitsPerSecond ?? 0)) / 8;
    return {
      "median ms": [ageMs.median],
      [P99]: [ageMs.p99],
      "worst ms": [ageMs.worst],
      [UPDATES]: [seenShare * TICK_RATE],
      [ON_LANE]: datagrams ? [100 * laneShare] : [],
      ...(downloaded !== undefined && {
        [DOWNLOAD]: [(100 * (downloaded - this.#downloadedBefore)) / linkBytes],
      }),
      [CPU]: [COLUMNS[CPU](run)],
      // They are counted on open TCP sockets alone, which a cap can cost a peer.
      [BYTES]: datagrams || this.#trial.cap ? [] : [COLUMNS[BYTES](run)],
      "dropped %": [this.network.heal()],
      "loss seen %": library === "rask" ? [100 * run.server.lostShare] : [],
      "round trip ms": library === "rask" ? [roundTripMs] : [],
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.match?.stop(), this.#stopDownload()]);
    this.network.close();
  }

  async #stopDownload(): Promise<void> {
    await Promise.all(Object.values(this.#download ?? {}).map((worker) => worker.stop()));
  }
}

export interface Round {
  readonly contestants: readonly Contestant[];
  readonly number: number;
  readonly report: Report;
  readonly table: Table;
  rowOf(contestant: string): string;
}

/** Adds a sample to each contestant's row. All play at once, so that a busy spell falls on all. */
export async function playRound(trial: Trial, round: Round): Promise<void> {
  const cells = round.contestants.map((contestant) => new Cell(contestant, trial));
  const all = <T>(step: (cell: Cell) => Promise<T>): Promise<T[]> => Promise.all(cells.map(step));
  let stopBursts: (() => void) | undefined;
  try {
    for (const cell of cells) await cell.open();
    await all((cell) => cell.match!.start());
    await all((cell) => cell.disturb());
    const networks = cells.map(({ network }) => network);
    stopBursts = trial.bursts && startBursts(networks, trial.bursts, round.number + 1);
    if (!trial.load.isCold) await sleep(WARM_UP_MS);
    await all((cell) => cell.begin());
    const busy = watchMachine();
    await sleep(1000 * trial.seconds);
    const busyPercent = 100 * busy();
    await all(async (cell) => {
      const row = (round.table[round.rowOf(cell.contestant.name)] ??= {});
      const samples = { ...(await cell.end()), [BUSY]: [busyPercent] };
      for (const [column, values] of Object.entries(samples)) (row[column] ??= []).push(...values);
    });
    stopBursts?.();
    await all(async ({ match, contestant: { name, library, launch } }) => {
      await match!.verify().catch((error: unknown) => {
        // A bad link can cost a peer its connection, which is a result. For this Rask it is a fault.
        if (library === "rask" && !launch?.home) throw error;
        round.report.note(`${round.rowOf(name)}: some clients never caught up`);
      });
    });
  } finally {
    stopBursts?.();
    await all((cell) => cell.close());
  }
}
