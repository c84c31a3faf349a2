import {
  LOSS_CONTESTANTS,
  LOSS_PERCENTS,
  lossRow,
  lossTitle,
  PACKET_SIZES,
  ROUND_TRIPS_MS,
} from "../benchmarks/loss.ts";
import { cell, type Table } from "../harness/report.ts";
import type { Result } from "../harness/results.ts";
import { P99 } from "../network/trial.ts";
import { COLOURS, element, group, picture, text } from "./svg.ts";

const PLOT_WIDTH = 320;
const PLOT_HEIGHT = 170;
const PANEL_HEIGHT = 250;
const TOP = 140;
const SERIES = LOSS_CONTESTANTS.map(({ name }, index) => ({
  name,
  stroke: [COLOURS.rask, COLOURS.raskWebSocket, COLOURS.colyseus][index]!,
  "stroke-dasharray": ["none", "7 4", "2 4"][index]!,
}));
const PEN = { fill: "none", "stroke-width": 2.5, "stroke-linecap": "round" };

/** A round step, of which at most five reach `highest`. */
function gridStep(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(highest / 5));
  return power * [1, 2, 5, 10].find((times) => 5 * times * power >= highest)!;
}

function panel(heading: string, table: Table): string[] {
  const highest = Math.max(
    ...LOSS_CONTESTANTS.flatMap(({ name }) =>
      LOSS_PERCENTS.map((percent) => cell(table, lossRow(name, percent), P99) || 0),
    ),
  );
  const step = gridStep(highest);
  const top = Math.ceil(highest / step) * step;
  const x = (percent: number): number => (PLOT_WIDTH * percent) / LOSS_PERCENTS.at(-1)!;
  const y = (ms: number): number => PLOT_HEIGHT * (1 - ms / top);

  const parts = [text(0, -16, heading, "heading")];
  for (let ms = 0; ms <= top; ms += step) {
    parts.push(element("line", { class: "grid", x1: 0, x2: PLOT_WIDTH, y1: y(ms), y2: y(ms) }));
    parts.push(text(-10, y(ms) + 4, ms.toLocaleString("en"), "faint", "end"));
  }
  for (const percent of LOSS_PERCENTS) {
    parts.push(text(x(percent), PLOT_HEIGHT + 18, `${percent}%`, "faint", "middle"));
  }
  for (const { name, ...pen } of SERIES.toReversed()) {
    const points = LOSS_PERCENTS.map((percent) => ({
      cx: x(percent),
      cy: y(cell(table, lossRow(name, percent), P99)),
    })).filter(({ cy }) => !Number.isNaN(cy));
    const path = points.map(({ cx, cy }) => `${cx},${cy.toFixed(1)}`).join(" ");
    parts.push(element("polyline", { points: path, ...PEN, ...pen }));
    parts.push(...points.map((point) => element("circle", { ...point, r: 4, fill: pen.stroke })));
  }
  return parts;
}

export function agePlot({ tables }: Result, remark: string): string {
  const legend = SERIES.map(({ name, ...pen }, index) =>
    group(24 + 180 * index, 82, [
      element("line", { x1: 0, x2: 30, y1: 0, y2: 0, ...PEN, ...pen }),
      text(38, 4, name),
    ]),
  );
  const sizes = Object.keys(PACKET_SIZES);
  const panels = sizes.flatMap((size, row) =>
    ROUND_TRIPS_MS.flatMap((roundTripMs, column) => {
      const title = lossTitle(size, roundTripMs);
      const table = tables[title];
      if (!table) return [];
      return group(
        70 + 410 * column,
        TOP + PANEL_HEIGHT * row,
        panel(title.split(": ")[1]!, table),
      );
    }),
  );
  return picture(
    "Age of the newest state against packet loss",
    `99th percentile in milliseconds, from player to player. Lower is better.${remark}`,
    TOP + PANEL_HEIGHT * sizes.length - 40,
    [...legend, ...panels],
  );
}
