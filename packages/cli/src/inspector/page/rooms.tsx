import type { ReactNode } from "react";
import type { View } from "../view.ts";
import type { Choice } from "./use-view.ts";

interface Props {
  readonly view: View;
  readonly search: string;
  readonly choose: (part: Partial<Choice>) => void;
}

export function Rooms({ view: { rooms, roomCount, room }, search, choose }: Props): ReactNode {
  return (
    <>
      <h2>Rooms: {rooms.length < roomCount ? `${rooms.length} of ${roomCount}` : roomCount}</h2>
      <input
        type="search"
        placeholder="Find a room"
        aria-label="Find a room"
        value={search}
        onChange={({ target }) => choose({ search: target.value })}
      />
      {rooms.map(({ name, kind, players, capacity }) => (
        <button
          key={name}
          aria-current={name === room?.name}
          onClick={() => choose({ room: name, viewer: "" })}
        >
          <b>{name}</b>
          <span className="dim">
            {kind} {players}/{capacity}
          </span>
        </button>
      ))}
    </>
  );
}
