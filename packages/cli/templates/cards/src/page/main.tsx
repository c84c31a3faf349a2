import { useConnection } from "@rask/react";
import { type ReactNode, StrictMode, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { table } from "../game.ts";
import { Lobby, type Seat } from "./lobby.tsx";
import { Table } from "./table.tsx";

const url: string = import.meta.env.VITE_SERVER_URL ?? `ws://${location.hostname}:8080`;
const address = new URLSearchParams(location.search);

function App(): ReactNode {
  const room = address.get("table");
  const [name, setName] = useState(address.get("name")?.slice(0, 12) ?? "Guest");
  const [seat, setSeat] = useState<Seat | undefined>(room ? { room } : undefined);
  const { client, error } = useConnection(seat && url, {
    ...seat,
    game: table,
    kind: "table",
    params: { name },
    keepSeat: true,
  });

  // With the table in the page's address, a reload comes back to it.
  const tableName = seat && (client?.room ?? seat.room);
  useEffect(() => {
    const query = new URLSearchParams({ name, ...(tableName && { table: tableName }) });
    history.replaceState(null, "", `?${query}`);
  }, [name, tableName]);

  if (!seat) return <Lobby url={url} name={name} setName={setName} sit={setSeat} />;
  return (
    <>
      <header>
        <h1>Tricks</h1>
        <button onClick={() => setSeat(undefined)}>Leave</button>
      </header>
      {error && <p role="alert">{error.message}</p>}
      {client && <Table client={client} />}
    </>
  );
}

createRoot(document.getElementById("page")!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
