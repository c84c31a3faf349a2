// Draws the saved results: node packages/bench/dist/plot.js
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { BYTES, CPU } from "./harness/match.ts";
import type { Table } from "./harness/report.ts";
import { readResults, type Result, RESULTS_FOLDER } from "./harness/results.ts";
import { BENCH_HOME } from "./harness/worker.ts";
import { agePlot } from "./plots/age-plot.ts";
import { peerPlot } from "./plots/peer-plot.ts";

const IMAGES = new URL("../../docs/images/", BENCH_HOME);
const WORKLOADS = {
  "server-8": "Rooms of 8",
  "server-32": "Rooms of 32",
  world: "1,000 entities",
  crowd: "A crowd",
};

const results = readResults();

/** A trial's picture says so, and stays out of the docs. */
function save(
  name: string,
  needs: string[],
  draw: (from: Result[], remark: string) => string,
): void {
  const missing = needs.filter((benchmark) => !results[benchmark]);
  if (missing.length > 0) {
    console.error(`${name} needs results. Run: npm run bench -- ${missing.join(" ")}`);
    process.exitCode = 1;
    return;
  }
  const from = needs.map((benchmark) => results[benchmark]!);
  const trials = needs.filter((benchmark) => results[benchmark]!.trial);
  const folder = trials.length > 0 ? RESULTS_FOLDER : IMAGES;
  const file = new URL(name, folder);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, draw(from, trials.length > 0 ? " From a trial run." : ""));
  console.log(fileURLToPath(file) + (trials.length > 0 ? ` (trials: ${trials.join(", ")})` : ""));
}

save("state-age.svg", ["loss"], ([loss], remark) => agePlot(loss!, remark));
save("server-cost.svg", Object.keys(WORKLOADS), (from, remark) => {
  const workloads = Object.values(WORKLOADS).map((label, index): [string, Table] => [
    label,
    Object.values(from[index]!.tables)[0]!,
  ]);
  return peerPlot(workloads, { [CPU]: "CPU, µs", [BYTES]: "bytes sent" }, remark);
});
