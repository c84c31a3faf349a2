import type { ReactNode } from "react";
import type { Cost } from "../view.ts";
import { percent, rate } from "./units.ts";

export function Costs({ costs }: { costs: readonly Cost[] }): ReactNode {
  const total = costs.reduce((sum, { bytesPerSecond }) => sum + bytesPerSecond, 0);
  const rowsOf = ({ sort, name, bytesPerSecond, parts }: Cost): ReactNode => [
    <tr key={`${sort} ${name}`} className={sort}>
      <td>
        {name} {(sort === "event" || sort === "answer") && <i className="dim">{sort}</i>}
      </td>
      <td>
        <div
          className="bar"
          style={{ width: `${(100 * bytesPerSecond) / costs[0]!.bytesPerSecond}%` }}
        />
      </td>
      <td>{rate(bytesPerSecond).join(" ")}</td>
      <td className="dim">{percent(bytesPerSecond / total).join(" ")}</td>
    </tr>,
    parts.map(rowsOf),
  ];
  return (
    <section className="costs">
      <header>
        <h2>Bytes to all players, last 5 s</h2>
        <b>{rate(total).join(" ")}</b>
      </header>
      <table>
        <tbody>{costs.map(rowsOf)}</tbody>
      </table>
    </section>
  );
}
