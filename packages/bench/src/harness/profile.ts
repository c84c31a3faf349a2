import { mkdirSync, writeFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { fileURLToPath } from "node:url";
import type { Load } from "../workload/setup.ts";
import { RESULTS_FOLDER } from "./results.ts";

const LINES = 25;

/** Writes a file for Chrome's DevTools, and prints the functions with the most time of their own. */
export function saveProfile(name: string, load: Load, profile: Profiler.Profile): void {
  const label = [name, load.game ?? [], load.clients, load.roomSize, load.entities ?? 0]
    .flat()
    .join("-");
  const file = new URL(`${label.replace(/\W+/g, "-").toLowerCase()}.cpuprofile`, RESULTS_FOLDER);
  mkdirSync(RESULTS_FOLDER, { recursive: true });
  writeFileSync(file, JSON.stringify(profile));

  const hits = new Map<string, number>();
  let total = 0;
  for (const { callFrame, hitCount = 0 } of profile.nodes) {
    const { functionName, url, lineNumber } = callFrame;
    if (functionName === "(idle)") continue;
    const place = url && `${url.split("/").slice(-3).join("/")}:${lineNumber + 1}`;
    const key = `${functionName || "(anonymous)"} ${place}`;
    hits.set(key, (hits.get(key) ?? 0) + hitCount);
    total += hitCount;
  }
  console.log(`\n${fileURLToPath(file)}`);
  for (const [key, count] of [...hits].sort((a, b) => b[1] - a[1]).slice(0, LINES)) {
    console.log(`${((100 * count) / total).toFixed(1).padStart(6)}%  ${key}`);
  }
}
