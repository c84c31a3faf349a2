import type { SoakClients } from "./soak-clients.ts";
import { type Counts, type Sample, TICK_RATE } from "./soak-game.ts";

export interface SoakRun {
  readonly count: number;
  readonly clients: SoakClients;
  /** The server before any client, during the run, and after the last event. */
  readonly empty: Sample;
  readonly samples: readonly Sample[];
  readonly last: Sample;
  readonly playedMs: number;
  readonly clientsCpuMs: number;
  readonly statesSet: number;
  readonly statesSeen: number;
}

/** Without `holds`, a figure that is only reported. */
export interface Verdict {
  readonly holds?: boolean;
  readonly text: string;
}

type Memory = "rssBytes" | "heapBytes";

const MAX_KIB_PER_CLIENT = 100;
/** With fewer clients, what the runtime takes under any load outweighs them in the RSS. */
const CLIENTS_TO_JUDGE_RSS = 1000;
const MAX_GROWTH = 0.05;
const MIN_SHARE_OF_RATE = 0.95;
const NAMES = { rssBytes: "RSS", heapBytes: "heap" };

export function verdictsOf(run: SoakRun): Verdict[] {
  const { count, clients, last, samples, playedMs } = run;
  const [first, final] = [samples[0]!, samples.at(-1)!];
  const serverMs = final.atMs - first.atMs;
  const tickRate = (1000 * (final.ticks - first.ticks)) / serverMs;
  const perClientSecond = (total: number): number => (1000 * total) / playedMs / count;
  const stateRate = perClientSecond(run.statesSet);
  const seenRate = perClientSecond(run.statesSeen);
  return [
    {
      holds: last.players === count && clients.closes.length === 0 && last.errors === 0,
      text: `${last.players} of ${count} seats kept, ${last.errors} server errors, ${clients.closes.length} clients closed ${clients.closes[0] ?? ""}`,
    },
    {
      holds: clients.cuts > 0 && clients.resumes >= clients.cuts,
      text: `${clients.cuts} connections cut, ${clients.resumes} resumed`,
    },
    delivery("to the server", clients.events, last.events),
    delivery("to the clients", last.events, clients.events),
    {
      holds: Math.min(tickRate, stateRate) >= MIN_SHARE_OF_RATE * TICK_RATE,
      text: `the server ticked at ${tickRate.toFixed(1)} Hz, and the clients moved at ${stateRate.toFixed(1)} Hz`,
    },
    { text: `a client saw ${seenRate.toFixed(1)} moves of its room mates a second` },
    flatness(samples, "heapBytes"),
    flatness(samples, "rssBytes"),
    perClient(run, "heapBytes"),
    perClient(run, "rssBytes"),
    {
      text: `of one core, the server took ${percent((final.cpuMs - first.cpuMs) / serverMs)} and the clients ${percent(run.clientsCpuMs / playedMs)}`,
    },
  ];
}

function delivery(way: string, { sent }: Counts, { received, skipped, repeated }: Counts): Verdict {
  return {
    holds: sent > 0 && received === sent && skipped === 0 && repeated === 0,
    text: `events ${way}: ${sent} sent, ${received} received, ${skipped} skipped, ${repeated} repeated`,
  };
}

/** The first quarter is left out, since the runtime sizes its heap and compiles then. */
function flatness(samples: readonly Sample[], memory: Memory): Verdict {
  const medianOfQuarter = (quarter: number): number => {
    const part = samples.slice(
      (samples.length * (quarter - 1)) / 4,
      (samples.length * quarter) / 4,
    );
    return part.map((sample) => sample[memory]).sort((a, b) => a - b)[part.length >> 1]!;
  };
  const growth = medianOfQuarter(4) / medianOfQuarter(2) - 1;
  return {
    holds: growth <= MAX_GROWTH,
    text: `${NAMES[memory]} grew by ${percent(growth)} from the second quarter to the last (at most ${percent(MAX_GROWTH)})`,
  };
}

function perClient({ count, empty, samples }: SoakRun, memory: Memory): Verdict {
  const peak = Math.max(...samples.map((sample) => sample[memory]));
  const kib = (peak - empty[memory]) / count / 1024;
  const isJudged = memory === "heapBytes" || count >= CLIENTS_TO_JUDGE_RSS;
  const rule = isJudged
    ? `at most ${MAX_KIB_PER_CLIENT}`
    : `judged from ${CLIENTS_TO_JUDGE_RSS} clients`;
  const [from, to] = [empty[memory], peak].map((bytes) => (bytes / 2 ** 20).toFixed(1));
  return {
    holds: isJudged ? kib <= MAX_KIB_PER_CLIENT : undefined,
    text: `${NAMES[memory]} for each client: ${kib.toFixed(1)} KiB (${rule}), from ${from} MiB empty to a peak of ${to} MiB`,
  };
}

function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}
