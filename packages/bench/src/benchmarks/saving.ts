import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cell, tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { withWorker, Worker } from "../harness/worker.ts";
import type { SaveReading, SavingCalls } from "../workers/rask-saving.ts";

const ENTITIES = 10_000;
const TICK_MS = 1000 / 30;
const WARM_UPS = 2;
const HOLD = "longest turn, ms";

export const saving: Benchmark = async (report, { rounds }) => {
  const runs: [{ name: string }, SaveReading[]][] = [];
  for (const type of ["flat", "nested"] as const) {
    const folder = await mkdtemp(join(tmpdir(), "rask-bench-"));
    await withWorker(new Worker<SavingCalls>("rask-saving"), async (worker) => {
      const readings: SaveReading[] = [];
      await worker.call("start", folder, type, ENTITIES);
      for (let at = 0; at < WARM_UPS + 3 * rounds; at++)
        readings.push(await worker.call("save", true));
      if (readings.some(({ writes }) => writes !== 1)) throw new Error("A change was not written.");
      if ((await worker.call("save", false)).writes > 0)
        throw new Error("An unchanged room was written.");
      runs.push([{ name: type }, readings.slice(WARM_UPS)]);
    }).finally(() => rm(folder, { recursive: true }));
  }
  const table = tabulate(runs, {
    [HOLD]: (run) => run.holdMs,
    "until flushed, ms": (run) => run.totalMs,
  });
  report.table("Saving 10,000 entities that have all changed, to a folder", table);
  for (const row of Object.keys(table)) {
    report.target(`longest turn / a tick at 30 Hz, ${row}`, cell(table, row, HOLD) / TICK_MS, [
      "at most",
      1 / 3,
    ]);
  }
};
