import { setTimeout as sleep } from "node:timers/promises";
import type { ClientCalls, ClientReading } from "../workload/client-side.ts";
import type { ServerCalls, ServerReading } from "../workload/server-side.ts";
import { type Load, monotonicMs, type Setup, TICK_RATE } from "../workload/setup.ts";
import type { Contestant } from "./contestants.ts";
import { saveProfile } from "./profile.ts";
import { cell, type Table } from "./report.ts";
import type { Settings } from "./settings.ts";
import { Worker } from "./worker.ts";

/** Below this share of the updates, a run did less than the work that it was given. */
const MIN_SEEN = 0.85;
const MAX_BUSY = 0.95;

/** Where the two processes run. */
export interface Hosts {
  readonly serverAddress: string;
  readonly serverPrefix?: readonly string[];
  readonly clientPrefix?: readonly string[];
}

export interface Run {
  readonly load: Load;
  readonly server: ServerReading;
  readonly clients: ClientReading;
}

/** One contestant's server in a fresh process, and its clients in another. */
export class Match {
  readonly server: Worker<ServerCalls>;
  readonly clients: Worker<ClientCalls>;
  readonly #setup: Setup;

  constructor(contestant: Contestant, load: Load, hosts: Hosts = { serverAddress: "127.0.0.1" }) {
    const { library, launch, datagrams = false } = contestant;
    const scripts = load.game ? `${library}-${load.game}` : library;
    this.server = new Worker(`${scripts}-server`, { ...launch, prefix: hosts.serverPrefix });
    this.clients = new Worker(`${scripts}-clients`, { ...launch, prefix: hosts.clientPrefix });
    this.#setup = { ...load, datagrams, host: hosts.serverAddress, originMs: monotonicMs() };
  }

  /** Resolves when all clients are in and have the whole world. `route` can put a relay between. */
  async start(route?: (port: number) => Promise<number>): Promise<void> {
    const port = await this.server.call("start", this.#setup);
    await this.clients.call("join", this.#setup, route ? await route(port) : port);
  }

  async begin(): Promise<void> {
    await Promise.all([this.server.call("begin"), this.clients.call("begin")]);
  }

  async end(): Promise<Run> {
    const [server, clients] = await Promise.all([
      this.server.call("end"),
      this.clients.call("end"),
    ]);
    return { load: this.#setup, server, clients };
  }

  /** Stops all change, and throws unless every client then gets exactly the last values. */
  async verify(): Promise<void> {
    await this.clients.call("verify", await this.server.call("freeze"));
  }

  async stop(): Promise<void> {
    await Promise.all([this.clients.stop(), this.server.stop()]);
  }
}

export async function play(contestant: Contestant, load: Load, settings: Settings): Promise<Run> {
  const match = new Match(contestant, load);
  const profiled = settings.profile && contestant.library === "rask";
  try {
    await match.start();
    await sleep(2000);
    if (profiled) await match.server.call("startProfile");
    await match.begin();
    await sleep(1000 * (settings.seconds ?? (settings.quick ? 2 : 3)));
    const run = await match.end();
    if (profiled) saveProfile(contestant.name, load, await match.server.call("stopProfile"));
    await match.verify();
    return run;
  } finally {
    await match.stop();
  }
}

/** A world counts its steps. Relayed players have only the clock. */
function clientTicks({ load, server }: Run): number {
  const rooms = load.clients / load.roomSize;
  return load.clients * (server.steps > 0 ? server.steps / rooms : server.seconds * TICK_RATE);
}

export const CPU = "CPU µs";
export const BYTES = "bytes";
export const SEEN = "updates seen %";
export const MEMORY = "RSS MiB";

/** CPU and bytes are for each client and tick. */
export const COLUMNS = {
  [CPU]: (run) => run.server.cpuUs / clientTicks(run),
  [BYTES]: (run) => run.server.bytesSent / clientTicks(run),
  [MEMORY]: (run) => run.server.rssBytes / 2 ** 20,
  [SEEN]: (run) => 100 * run.clients.seenShare,
  "generator busy %": (run) => 100 * run.clients.busy,
} satisfies Record<string, (run: Run) => number>;

/** For each update that arrived, so that a library gains nothing by leaving some out. */
export function bytesRatio(table: Table, ours: Contestant, theirs: Contestant): number {
  const bytes = ({ name }: Contestant): number =>
    cell(table, name, BYTES) / Math.min(100, cell(table, name, SEEN));
  return bytes(ours) / bytes(theirs);
}

/** Why these runs cannot be compared, if most runs of one subject fell short. */
export function doubtAbout(...subjects: (readonly Run[] | undefined)[]): string | undefined {
  const mostly = (test: (run: Run) => boolean): boolean =>
    subjects.some((runs = []) => runs.filter(test).length > runs.length / 2);
  if (mostly((run) => run.clients.busy > MAX_BUSY)) return "the load generator was saturated";
  if (mostly((run) => run.clients.seenShare < MIN_SEEN))
    return "clients saw too few of the updates";
  return undefined;
}
