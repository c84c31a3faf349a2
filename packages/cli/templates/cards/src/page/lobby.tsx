import type { RaskError } from "@rask/client";
import { useConnection, useRooms } from "@rask/react";
import { type ReactNode, useState } from "react";
import { lobby } from "../game.ts";

/** A ticket from the lobby, or a table's name. */
export interface Seat {
  ticket?: string;
  room?: string;
}

interface Props {
  url: string;
  name: string;
  setName(name: string): void;
  sit(seat: Seat): void;
}

export function Lobby({ url, name, setName, sit }: Props): ReactNode {
  const { client, error } = useConnection(url, { game: lobby, kind: "lobby", room: "lobby" });
  const { rooms } = useRooms(url, { kind: "table" });
  const [isWaiting, setWaiting] = useState(false);
  const [refusal, setRefusal] = useState("");
  const showRefusal = ({ message }: Error): void => setRefusal(message);

  async function findMatch(): Promise<void> {
    setRefusal("");
    setWaiting(true);
    await client!
      .request("findMatch", {}, { timeoutMs: Infinity })
      .then(sit, (error: RaskError) => {
        // The queue is not saved, so after a reload or a deploy the player joins it again.
        if (error.code === "OUTCOME_UNKNOWN") return findMatch();
        if (error.reason !== "LEFT_QUEUE") showRefusal(error);
      });
    setWaiting(false);
  }

  return (
    <>
      <header>
        <h1>Tricks</h1>
        <input
          aria-label="Your name"
          maxLength={12}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      </header>
      <fieldset disabled={!client}>
        {isWaiting ? (
          <button onClick={() => client!.request("giveUp").catch(showRefusal)}>Stop waiting</button>
        ) : (
          <button onClick={findMatch}>Quick match</button>
        )}
        <button
          onClick={() => client!.request("openTable", { title: name }).then(sit, showRefusal)}
        >
          Open a table
        </button>
      </fieldset>
      <p role="alert">{error?.message ?? refusal}</p>
      <ul className="tables">
        {rooms?.map(({ name: room, metadata, players, capacity, locked }) => (
          <li key={room}>
            {metadata.title}'s table, {locked ? "playing" : `${players} of ${capacity}`}
            <button onClick={() => sit({ room })}>Join</button>
          </li>
        ))}
      </ul>
    </>
  );
}
