import { median } from "./statistics.ts";

/** Samples, by row and then by column. */
export type Table = Record<string, Record<string, number[]>>;

export interface Target {
  readonly name: string;
  readonly value: number;
  readonly goal: string;
  readonly verdict: "met" | "MISSED" | "no verdict";
}

type Goal = ["at most" | "at least" | "below", number];

export function format(value: number): string {
  const size = Math.abs(value);
  const digits = Number.isInteger(value) || size >= 100 ? 0 : size >= 10 ? 1 : 2;
  return value.toLocaleString("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

function formatSamples(samples: number[] = []): string {
  if (samples.length === 0) return "";
  const [low, high] = [Math.min(...samples), Math.max(...samples)].map(format);
  return format(median(samples)) + (low === high ? "" : ` (${low} to ${high})`);
}

export function formatTarget({ name, value, goal, verdict }: Target): string {
  return `${verdict.padEnd(10)} ${name}: ${format(value)}, target ${goal}`;
}

/** Turns each subject's runs into a row. */
export function tabulate<Run>(
  runs: Iterable<[{ readonly name: string }, Run[]]>,
  columns: Record<string, (run: Run) => number>,
): Table {
  const table: Table = {};
  for (const [{ name }, samples] of runs) {
    const cells = Object.entries(columns).map(([column, pick]) => [column, samples.map(pick)]);
    table[name] = Object.fromEntries(cells);
  }
  return table;
}

/** The median of a cell. NaN if its row did not run. */
export function cell(table: Table, row: string, column: string): number {
  return median(table[row]?.[column] ?? []);
}

/** What one benchmark found. It prints as it goes, and is saved as JSON. */
export class Report {
  readonly tables: Record<string, Table> = {};
  readonly targets: Target[] = [];
  readonly notes: string[] = [];
  skipped: string | undefined;

  skip(reason: string): void {
    this.skipped = reason;
    console.log(`  skipped: ${reason}`);
  }

  table(title: string, table: Table): void {
    this.tables[title] = table;
    const columns = Object.keys(Object.values(table)[0] ?? {});
    const lines = [
      ["", ...columns],
      ...Object.entries(table).map(([name, row]) => [
        name,
        ...columns.map((column) => formatSamples(row[column])),
      ]),
    ];
    const widths = lines[0]!.map((_, at) => Math.max(...lines.map((line) => line[at]!.length)));
    console.log(`\n${title}`);
    for (const line of lines) {
      console.log(`  ${line.map((text, at) => text.padEnd(widths[at]!)).join("   ")}`.trimEnd());
    }
  }

  /** A NaN means that one side did not run. With a `doubt`, the figure stands but is not judged. */
  target(name: string, value: number, [relation, bound]: Goal, doubt?: string): void {
    if (Number.isNaN(value)) return;
    const met = { "at most": value <= bound, "at least": value >= bound, below: value < bound };
    const verdict = doubt ? "no verdict" : met[relation] ? "met" : "MISSED";
    const goal = `${relation} ${format(bound)}${doubt ? ` (${doubt})` : ""}`;
    this.targets.push({ name, value, goal, verdict });
    console.log(`  ${formatTarget(this.targets.at(-1)!)}`);
  }

  ratio(name: string, value: number): void {
    if (!Number.isNaN(value)) this.note(`${name}: ${format(value)}`);
  }

  note(text: string): void {
    this.notes.push(text);
    console.log(`  ${"".padEnd(10)} ${text}`);
  }
}
