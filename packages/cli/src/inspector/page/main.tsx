import { type ReactNode, useState } from "react";
import { createRoot } from "react-dom/client";
import type { RoomView } from "../view.ts";
import { Costs } from "./costs.tsx";
import { Players } from "./players.tsx";
import { Plots } from "./plots.tsx";
import { Rooms } from "./rooms.tsx";
import { StateTree } from "./state-tree.tsx";
import { type Choice, useView } from "./use-view.ts";

function Page(): ReactNode {
  const [choice, setChoice] = useState<Choice>({ room: "", search: "", viewer: "", toggled: [] });
  const { view, problem } = useView(choice);
  const choose = (part: Partial<Choice>): void => setChoice({ ...choice, ...part });
  const room = view?.room;
  const toggle = (path: string): void => {
    const others = choice.toggled.filter((each) => each !== path);
    choose({ toggled: others.length < choice.toggled.length ? others : [...others, path] });
  };

  return (
    <>
      <nav>
        <header>
          <span className="logo">rask</span>
          <span className={problem ? "pill away" : "pill datagram"}>
            {problem ? "Offline" : "Live"}
          </span>
        </header>
        {view && <Rooms view={view} search={choice.search} choose={choose} />}
      </nav>
      <main>
        {problem && <p className="warning">{problem}</p>}
        {view && !room && (
          <p className="nothing">No room is open. Join the game, and it shows here.</p>
        )}
        {room && (
          <>
            <header>
              <h1>{room.name}</h1>
              <span className="dim">tick {room.tick}</span>
            </header>
            <Unhandled {...room.unhandled} />
            <Plots history={room.history} />
            <div className="columns">
              <StateTree room={room} toggle={toggle} view={(viewer) => choose({ viewer })} />
              <div>
                <Players players={room.players} />
                <Costs costs={room.costs} />
              </div>
            </div>
          </>
        )}
      </main>
    </>
  );
}

function Unhandled({ events, requests }: RoomView["unhandled"]): ReactNode {
  return Object.entries({ onEvent: events, onRequest: requests }).flatMap(([method, counts]) =>
    Object.entries(counts).map(([name, count]) => (
      <p className="warning" key={`${method} ${name}`}>
        <b>{name}</b> came {count === 1 ? "once" : `${count} times`}, and nobody handled it. Add{" "}
        <code>
          room.{method}("{name}", …)
        </code>
        .
      </p>
    )),
  );
}

createRoot(document.getElementById("page")!).render(<Page />);
