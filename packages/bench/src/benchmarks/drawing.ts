import { cell, tabulate } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { interleave, median } from "../harness/statistics.ts";
import { withWorker, Worker } from "../harness/worker.ts";
import type { DrawingCalls } from "../workers/rask-drawing.ts";

const WAYS = [{ name: "drawn" }, { name: "interpolated" }] as const;
const BYTES = "bytes allocated";

export const drawing: Benchmark = async (report, { rounds }) => {
  const runs = await interleave(WAYS, rounds, ({ name }) =>
    withWorker(new Worker<DrawingCalls>("rask-drawing"), (worker) =>
      worker.call("run", name, 1000, 600),
    ),
  );
  const table = tabulate(runs, {
    [BYTES]: (frames) => median(frames.map(({ bytes }) => bytes)),
    ns: (frames) => median(frames.map(({ ns }) => ns)),
  });
  report.table("Reading four fields of 1,000 moving entities, for each entity and frame", table);
  // The smallest thing that V8 allocates has 16 bytes.
  report.target("bytes allocated by drawn", cell(table, "drawn", BYTES), ["below", 8]);
};
