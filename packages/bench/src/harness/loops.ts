import { type Table, tabulate } from "./report.ts";
import { interleave } from "./statistics.ts";

export type Loop = (count: number) => void;

export const NANOSECONDS = "ns";
const WARM_UPS = 3;

/** Times loops in turns, in nanoseconds for each pass. */
export async function timeLoops(
  loops: Record<string, Loop>,
  count: number,
  rounds: number,
): Promise<Table> {
  const subjects = Object.entries(loops).map(([name, loop]) => ({ name, loop }));
  await interleave(subjects, WARM_UPS, ({ loop }) => loop(count));
  const times = await interleave(subjects, rounds, ({ loop }) => {
    const startMs = performance.now();
    loop(count);
    return ((performance.now() - startMs) * 1e6) / count;
  });
  return tabulate(times, { [NANOSECONDS]: (ns) => ns });
}
