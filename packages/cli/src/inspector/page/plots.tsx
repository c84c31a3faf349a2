import type { ReactNode } from "react";
import { HISTORY_SAMPLES, type Sample } from "../view.ts";
import { type Figure, percent, rate, time } from "./units.ts";

interface Quantity {
  readonly title: string;
  readonly line: keyof Sample;
  readonly peak?: keyof Sample;
  readonly format: (value: number) => Figure;
  /** The least that the plot's height stands for, so that noise stays flat. */
  readonly floor: number;
}

const QUANTITIES: Quantity[] = [
  { title: "Sent", line: "bytesPerSecond", format: rate, floor: 100 },
  { title: "Tick time", line: "tickMs", peak: "maxTickMs", format: time, floor: 1 },
  { title: "Round trip", line: "roundTripMs", format: time, floor: 10 },
  { title: "Loss", line: "lossRate", format: percent, floor: 0.05 },
];
/** A young plot is stretched over this many samples, and shrinks until it has them all. */
const MIN_SAMPLES = HISTORY_SAMPLES / 6;

export function Plots({ history }: { history: readonly Sample[] }): ReactNode {
  return (
    <div className="plots">
      {QUANTITIES.map((quantity) => (
        <Plot key={quantity.title} history={history} {...quantity} />
      ))}
    </div>
  );
}

function Plot(props: Quantity & { history: readonly Sample[] }): ReactNode {
  const { history, title, line, peak = line, format, floor } = props;
  const most = Math.max(0, ...history.map((sample) => sample[peak]));
  const width = Math.max(MIN_SAMPLES, history.length - 1);
  const start = width + 1 - history.length;
  const pointsOf = (name: keyof Sample): string =>
    history
      .map((sample, at) => `${start + at},${1 - sample[name] / Math.max(floor, most)}`)
      .join(" ");
  const [number, unit] = format(history.at(-1)?.[line] ?? 0);
  return (
    <figure>
      <figcaption>
        {title} <span>peak {format(most).join(" ")}</span>
      </figcaption>
      <p>
        <b>{number}</b> {unit}
      </p>
      <svg viewBox={`0 0 ${width} 1`} preserveAspectRatio="none" aria-hidden>
        <polygon points={`${start},1 ${pointsOf(peak)} ${width},1`} />
        <polyline points={pointsOf(line)} />
      </svg>
    </figure>
  );
}
