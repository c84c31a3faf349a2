import type { ReactNode } from "react";
import type { PlayerLine } from "../view.ts";
import { percent, time } from "./units.ts";

const STATUS = { datagram: "WebRTC", websocket: "WebSocket", plain: "Plain", away: "Away" };

export function Players({ players }: { players: readonly PlayerLine[] }): ReactNode {
  return (
    <section className="players">
      <table>
        <thead>
          <tr>
            <th>
              <h2>Players</h2>
            </th>
            <th>Lane</th>
            <th>Round trip</th>
            <th>Loss</th>
          </tr>
        </thead>
        <tbody>
          {players.map(({ id, name, status, spectator, roundTripMs, lossRate }) => (
            <tr key={id}>
              <td>
                <span className="dim">#{id}</span> <bdi>{name}</bdi>{" "}
                {spectator && <i className="dim">watching</i>}
              </td>
              <td>
                <span className={`pill ${status}`}>{STATUS[status]}</span>
              </td>
              <td>{time(roundTripMs).join(" ")}</td>
              <td>{percent(lossRate).join(" ")}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
