import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { bundle } from "./benchmarks/bundle.ts";
import { bytesOfKeyboards, bytesOfNoise, bytesOfTrace } from "./benchmarks/bytes.ts";
import { overloadedLink, sharedLink, slowLink, wideLink } from "./benchmarks/capacity.ts";
import { codec } from "./benchmarks/codec.ts";
import { crowd } from "./benchmarks/crowd.ts";
import { download, downloadMemory } from "./benchmarks/download.ts";
import { drawing } from "./benchmarks/drawing.ts";
import { folder } from "./benchmarks/folder.ts";
import { lane } from "./benchmarks/lane.ts";
import { loss } from "./benchmarks/loss.ts";
import { lossDetector } from "./benchmarks/loss-detector.ts";
import { nested } from "./benchmarks/nested.ts";
import { reading } from "./benchmarks/reading.ts";
import { restart } from "./benchmarks/restart.ts";
import { saving } from "./benchmarks/saving.ts";
import { scaling } from "./benchmarks/scaling.ts";
import { budget, interest } from "./benchmarks/sending.ts";
import { server } from "./benchmarks/server.ts";
import { idle, tick, world } from "./benchmarks/world.ts";
import { describeMachine, watchMachine } from "./harness/machine.ts";
import { homeFor } from "./harness/other-checkout.ts";
import { formatTarget, Report } from "./harness/report.ts";
import { saveResult } from "./harness/results.ts";
import type { Benchmark, Settings } from "./harness/settings.ts";

const BENCHMARKS: Record<string, Benchmark> = {
  "bytes-trace": bytesOfTrace,
  "bytes-keyboard": bytesOfKeyboards,
  "bytes-noise": bytesOfNoise,
  "server-8": server(8),
  "server-32": server(32),
  world,
  crowd,
  interest,
  budget,
  tick,
  idle,
  scaling,
  lane,
  loss,
  "link-wide": wideLink,
  "link-slow": slowLink,
  "link-overloaded": overloadedLink,
  "link-shared": sharedLink,
  download,
  "download-memory": downloadMemory,
  folder,
  drawing,
  saving,
  restart,
  nested,
  reading,
  codec,
  "loss-detector": lossDetector,
  bundle,
};
const LIBRARIES = ["rask", "colyseus", "socket-io", "ws"];

const USAGE = `npm run bench -- [NAME...] [OPTION...]

Names: ${Object.keys(BENCHMARKS).join(", ")}.
"bytes", "server" and "link" each stand for all that begin so.

  --quick       one short round: a trial, not a result
  --rounds N    how often each contestant runs (default 3)
  --seconds N   how long each run over sockets is measured
  --clients N   how many clients "server" has (default 256), if those saturate this machine
  --only A,B    only some of ${LIBRARIES.join(", ")}
  --trace FILE  the movement for bytes-trace (default: RASK_TRACE)
  --against DIR another checkout, installed and built, whose Rask plays too in "lane" and "link"
  --profile     print and save a CPU profile of each Rask server
  --no-build    measure the packages as they were last built

RASK_NODE22 names a Node 22 for Colyseus 0.18, if this Node is older.`;

function positive(name: string, text: string | undefined, max: number = 99): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
  throw new Error(`--${name} must be a whole number from 1 to ${max}.`);
}

function parse(): { names: string[]; settings: Settings } {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      quick: { type: "boolean", default: false },
      profile: { type: "boolean", default: false },
      rounds: { type: "string" },
      seconds: { type: "string" },
      clients: { type: "string" },
      only: { type: "string" },
      trace: { type: "string", default: process.env.RASK_TRACE },
      against: { type: "string" },
      node22: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit();
  }
  const all = Object.keys(BENCHMARKS);
  const names = positionals.flatMap((word) => {
    if (all.includes(word)) return [word];
    const matches = all.filter((name) => name.startsWith(`${word}-`));
    if (matches.length === 0) throw new Error(`There is no benchmark "${word}".`);
    return matches;
  });
  const only = values.only?.split(",") ?? [];
  const unknown = only.find((library) => !LIBRARIES.includes(library));
  if (unknown !== undefined) throw new Error(`There is no contestant "${unknown}".`);
  const { quick, profile, node22 } = values;
  const rounds = positive("rounds", values.rounds) ?? (quick ? 1 : 3);
  const seconds = positive("seconds", values.seconds);
  const clients = positive("clients", values.clients, 1024);
  if (clients && clients % 32) throw new Error("--clients must fill rooms of 32.");
  // npm runs a script in the project's root, wherever it was called.
  const pathOf = (path: string): string => resolve(process.env.INIT_CWD ?? "", path);
  const trace = values.trace ? pathOf(values.trace) : undefined;
  const otherHome = values.against ? homeFor(pathOf(values.against)) : undefined;
  return {
    names: names.length > 0 ? names : all,
    settings: { quick, profile, node22, rounds, seconds, clients, only, trace, otherHome },
  };
}

async function warnIfBusy(report: Report): Promise<boolean> {
  const busy = watchMachine();
  await sleep(500);
  const percent = Math.round(100 * busy());
  if (percent <= 25) return false;
  report.note(`other programs use ${percent}% of the machine, so these figures are rough`);
  return true;
}

async function run(names: string[], settings: Settings): Promise<void> {
  console.log(`${describeMachine()}\nFigures are medians, with the lowest and highest round.`);
  if (!settings.node22) console.log("Colyseus 0.18 is left out: set RASK_NODE22 to a Node 22.");
  const isTrial = settings.quick || settings.profile || settings.only.length > 0;
  const summary: string[] = [];
  for (const name of names) {
    console.log(`\n== ${name}`);
    const report = new Report();
    const startMs = performance.now();
    const isDisturbed = await warnIfBusy(report);
    try {
      await BENCHMARKS[name]!(report, settings);
      if (report.skipped) summary.push(`${name.padEnd(17)}skipped: ${report.skipped}`);
      else saveResult(name, report, isTrial || isDisturbed);
      summary.push(...report.targets.map((target) => name.padEnd(17) + formatTarget(target)));
    } catch (error) {
      console.error(error);
      summary.push(`${name.padEnd(17)}FAILED`);
      process.exitCode = 1;
    }
    console.log(`  (${Math.round((performance.now() - startMs) / 1000)} s)`);
  }
  if (names.length > 1) console.log(`\n== targets\n${summary.join("\n")}`);
}

// By way of `exit`, so that what a benchmark has made is removed.
process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));

let request: ReturnType<typeof parse>;
try {
  request = parse();
} catch (error) {
  console.error(`${(error as Error).message}\n\n${USAGE}`);
  process.exit(2);
}
await run(request.names, request.settings);
