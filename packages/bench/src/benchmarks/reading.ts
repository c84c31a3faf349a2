import { DEFAULT_FORMAT_LIMITS } from "@rask/resource-formats";
import type { Table } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { withWorker, Worker } from "../harness/worker.ts";
import type { ReadingCalls } from "../workers/reading.ts";
import { CASES } from "../workload/reading-cases.ts";

/** Growth is the time for a byte at the largest size over that at a quarter of it. */
export const reading: Benchmark = async (report, { quick }) => {
  const largest = DEFAULT_FORMAT_LIMITS.maxResourceBytes / (quick ? 16 : 1);
  const table: Table = {};
  let worst = { name: "", growth: 0 };
  for (const name of Object.keys(CASES)) {
    // A process each, so that no case pays for the heap of the one before.
    await withWorker(
      new Worker<ReadingCalls>("reading", { flags: ["--expose-gc"] }),
      async (worker) => {
        await worker.call("timeMs", name, largest / 64);
        const small = await worker.call("timeMs", name, largest / 4);
        const large = await worker.call("timeMs", name, largest);
        const growth = large / small / 4;
        const mib = largest / 2 ** 20;
        table[name] = {
          [`${mib / 4} MiB, ms`]: [small],
          [`${mib} MiB, ms`]: [large],
          growth: [growth],
        };
        if (growth > worst.growth) worst = { name, growth };
      },
    );
  }
  report.table("Reading time. A growth of 1 is linear, and 4 quadratic", table);
  report.target(`worst growth (${worst.name})`, worst.growth, ["below", 2]);
};
