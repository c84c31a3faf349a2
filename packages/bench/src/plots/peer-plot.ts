import { format, type Table } from "../harness/report.ts";
import { median } from "../harness/statistics.ts";
import { COLOURS, element, group, picture, text } from "./svg.ts";

const LABEL_WIDTH = 116;
const BAR_WIDTH = 215;
const ROW_HEIGHT = 24;
const TOP = 94;

function colourOf(name: string): string {
  if (name.startsWith("Rask")) return COLOURS.rask;
  return name.startsWith("Colyseus") ? COLOURS.colyseus : COLOURS.other;
}

function bars(heading: string, table: Table, column: string): string[] {
  const rows = Object.entries(table).map(([name, row]) => ({ name, samples: row[column]! }));
  const scale = BAR_WIDTH / Math.max(...rows.flatMap(({ samples }) => samples));
  const drawn = rows.map(({ name, samples }, index) => {
    const [x1, x2] = [scale * Math.min(...samples), scale * Math.max(...samples)];
    const width = scale * median(samples);
    return group(LABEL_WIDTH, 20 + ROW_HEIGHT * index, [
      text(-8, 4, name, "label", "end"),
      element("rect", { y: -8, width, height: 16, rx: 2, fill: colourOf(name) }),
      element("line", { class: "spread", x1, x2, y1: 0, y2: 0 }),
      text(x2 + 6, 4, format(median(samples))),
    ]);
  });
  return [text(0, 0, heading, "heading"), ...drawn];
}

/** One row for each workload, with a panel for each of two columns of its table. */
export function peerPlot(
  workloads: [string, Table][],
  columns: Record<string, string>,
  remark: string,
): string {
  let y = TOP;
  const panels = workloads.flatMap(([workload, table]) => {
    const row = Object.entries(columns).map(([column, label], index) =>
      group(24 + 408 * index, y, bars(`${workload}: ${label}`, table, column)),
    );
    y += ROW_HEIGHT * Object.keys(table).length + 44;
    return row;
  });
  return picture(
    "What the server spends on each client and tick",
    `Medians, with a line from the lowest to the highest round. Lower is better.${remark}`,
    y - 20,
    panels,
  );
}
