import { NANOSECONDS } from "../harness/loops.ts";
import { cell } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { withWorker, Worker } from "../harness/worker.ts";
import type { CodecCalls } from "../workers/codec.ts";

export const codec: Benchmark = async (report, { rounds }) => {
  const table = await withWorker(new Worker<CodecCalls>("codec"), (w) =>
    w.call("time", 7 * rounds),
  );
  report.table("A state message, encoded and decoded", table);
  const speed = (ours: string, peer: string): number =>
    cell(table, peer, NANOSECONDS) / cell(table, `Rask ${ours}`, NANOSECONDS);
  for (const [ours, times] of Object.entries({ encodeInto: 10, encode: 2 })) {
    report.target(`${ours}, times as fast as protobufjs`, speed(ours, "protobufjs"), [
      "at least",
      times,
    ]);
    report.ratio(`${ours}, times as fast as msgpackr`, speed(ours, "msgpackr"));
  }
};
