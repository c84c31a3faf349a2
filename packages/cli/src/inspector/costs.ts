import type { ProfileReport } from "@rask/server";
import type { Cost } from "./view.ts";

type Step = readonly [sort: Cost["sort"], name: string];
type Leaf = readonly [path: readonly Step[], bytes: number];

/** The bytes of several reports as rates, the largest first. */
export function costsOf(reports: readonly ProfileReport[]): Cost[] {
  const seconds = reports.reduce((sum, { durationMs }) => sum + durationMs / 1000, 0);
  return summed(
    reports.flatMap(leavesOf).filter(([, bytes]) => bytes > 0),
    seconds,
  );
}

function leavesOf({ bytes }: ProfileReport): Leaf[] {
  const under = (sort: Cost["sort"], counts: Record<string, number>, ...above: Step[]): Leaf[] =>
    Object.entries(counts).map(([name, count]) => [[...above, [sort, name]], count]);
  return [
    ...Object.entries(bytes.types).flatMap(([name, fields]) =>
      under("field", fields, ["type", name]),
    ),
    ...under("event", bytes.events),
    ...under("answer", bytes.answers),
    ...under("overhead", { headers: bytes.headers, copies: bytes.copies }),
  ];
}

function summed(leaves: readonly Leaf[], seconds: number): Cost[] {
  const groups = new Map<string, { step: Step; bytes: number; below: Leaf[] }>();
  for (const [[step, ...rest], bytes] of leaves) {
    if (!step) continue;
    const group = groups.get(`${step}`) ?? { step, bytes: 0, below: [] };
    groups.set(`${step}`, group);
    group.bytes += bytes;
    group.below.push([rest, bytes]);
  }
  return [...groups.values()]
    .sort((a, b) => b.bytes - a.bytes)
    .map(({ step: [sort, name], bytes, below }) => ({
      sort,
      name,
      bytesPerSecond: bytes / seconds,
      parts: summed(below, seconds),
    }));
}
