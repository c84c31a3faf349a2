import { gzippedKilobytes } from "../harness/browser-bundle.ts";
import { NANOSECONDS } from "../harness/loops.ts";
import { cell } from "../harness/report.ts";
import type { Benchmark } from "../harness/settings.ts";
import { withWorker, Worker } from "../harness/worker.ts";
import type { DetectorCalls } from "../workers/loss-detector.ts";

const BARE = "bare DataView loop";

export const lossDetector: Benchmark = (report, { rounds }) =>
  withWorker(
    new Worker<DetectorCalls>("loss-detector", { flags: ["--expose-gc"] }),
    async (worker) => {
      const table = await worker.call("time", 7 * rounds);
      report.table("A packet's whole life", table);
      const ratio = (name: string, base: string): number =>
        cell(table, name, NANOSECONDS) / cell(table, base, NANOSECONDS);
      report.ratio("life / bare loop", ratio("1 peer", BARE));
      report.ratio("life without a clock / bare loop", ratio("1 peer, no clock", BARE));
      report.ratio("10,000 peers / 1, one active", ratio("1 active of 10,000", "1 peer"));
      report.ratio(
        "10,000 peers / 1, all active, cache misses included",
        ratio("10,000 peers", "1 peer"),
      );
      // Measuring and `update` allocate a little. The smallest object would add 12 or more.
      report.target("bytes allocated for each packet", await worker.call("allocatedBytes"), [
        "below",
        0.1,
      ]);
      report.ratio("bytes of a detector with one idle peer", await worker.call("idleBytes"));
      const size = (names: string): number =>
        gzippedKilobytes(`export ${names} from "@rask/loss-detector"`);
      report.target("kB, minified and gzipped", size("*"), ["at most", 4]);
      report.ratio("kB of LossDetector alone", size("{ LossDetector }"));
    },
  );
