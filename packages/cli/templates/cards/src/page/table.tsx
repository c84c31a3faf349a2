import type { Client } from "@rask/client";
import { useEntities, useRoomState } from "@rask/react";
import { type ReactNode, useState } from "react";
import type { Card, Table as Game } from "../game.ts";

export function Table({ client }: { client: Client<Game> }): ReactNode {
  const { seats, turn, trick, news } = useRoomState(client);
  const cards = useEntities(
    client,
    "hand",
    (hands) => hands.find(({ owner }) => owner === client.id)?.cards,
  );
  const [refusal, setRefusal] = useState("");

  // The page has no rules. It asks, and shows the reason if the server refuses.
  function show(answer: Promise<unknown>): void {
    answer.then(
      () => setRefusal(""),
      ({ message }: Error) => setRefusal(message),
    );
  }

  return (
    <>
      <ul className="seats">
        {Array.from(seats, ([id, { name, tricks }]) => (
          <li key={id} aria-current={id === turn}>
            <CardFace card={trick.find(({ player }) => player === id)?.card} />
            <b>{name}</b> Tricks: {tricks}
          </li>
        ))}
      </ul>
      <p role="status">
        {news} {turn === client.id && "Your turn."}
      </p>
      <p role="alert">{refusal}</p>
      {turn === null ? (
        <button onClick={() => show(client.request("deal"))}>Deal</button>
      ) : (
        <div className="hand">
          {cards?.map((card) => (
            <button
              key={card.suit + card.rank}
              onClick={() => show(client.request("play", { card }))}
            >
              <CardFace card={card} />
            </button>
          ))}
        </div>
      )}
    </>
  );
}

function CardFace({ card }: { card: Card | undefined }): ReactNode {
  return (
    <span className="card" data-suit={card?.suit}>
      {card && card.rank + card.suit}
    </span>
  );
}
