import type { FormatError } from "@rask/resource-formats";
import { answerCalls } from "../harness/calls.ts";
import { CASES } from "../workload/reading-cases.ts";

/** Left free for what surrounds the repeated part. */
const MARGIN_BYTES = 16_384;
const LONG_MS = 300;

/** Processor time, which other programs disturb little: the best of three runs, or one long one. */
function timeMs(name: string, size: number): number {
  const { read, make, refusal } = CASES[name]!;
  const bytes = make(size - MARGIN_BYTES);
  let best = Infinity;
  for (let run = 0; run < 3 && (run === 0 || best < LONG_MS); run++) {
    globalThis.gc!();
    const before = process.cpuUsage();
    let outcome: string | undefined;
    try {
      read(bytes);
    } catch (error) {
      outcome = (error as FormatError).code ?? String(error);
    }
    const { user, system } = process.cpuUsage(before);
    if (outcome !== refusal) throw new Error(`Expected ${refusal ?? "a result"}, got ${outcome}.`);
    best = Math.min(best, (user + system) / 1000);
  }
  return best;
}

const calls = { timeMs };
export type ReadingCalls = typeof calls;
answerCalls(calls);
