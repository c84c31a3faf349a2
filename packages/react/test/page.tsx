// A page in strict mode. It shows what each hook gives, and counts each component's commits.
import { useConnection, useEntities, useEntity, useRooms, useRoomState } from "@rask/react";
import { memo, StrictMode, useEffect, useLayoutEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { game } from "./game.ts";

const commits = {};

function Shown({ name, value }) {
  useLayoutEffect(() => void (commits[name] = (commits[name] ?? 0) + 1));
  return <p id={name}>{JSON.stringify(value) ?? "none"}</p>;
}

const Round = ({ client }) => <Shown name="round" value={useRoomState(client, (s) => s.round)} />;
const Clock = ({ client }) => <Shown name="clock" value={useRoomState(client).clock} />;
const Skills = memo(({ id, skills }) => <Shown name={`skills${id}`} value={[...skills]} />);

function Heroes({ client }) {
  return useEntities(client, "hero").map(({ id, skills }) => (
    <Skills key={id} id={id} skills={skills} />
  ));
}

function Scores({ client }) {
  const scores = useEntities(client, "hero", (all) => all.map(({ score }) => ({ score })));
  return <Shown name="scores" value={scores} />;
}

function One({ client, id, field }) {
  return <Shown name="one" value={useEntity(client, "hero", id, (hero) => hero[field])} />;
}

/** A selector whose results never compare equal must not make React loop. */
function Unequal({ client }) {
  useEntities(client, "hero", (heroes) => () => heroes);
  return null;
}

function Greeting({ client }) {
  const [count, setCount] = useState(0);
  useEffect(() => client.onEvent("hello", () => setCount((count) => count + 1)), [client]);
  return <Shown name="hellos" value={count} />;
}

function Game({ url, options, id, field = "score" }) {
  const { client, status, error } = useConnection(url, { game, ...options });
  globalThis.client = client;
  const parts = client ? [Round, Clock, Heroes, Scores, One, Unequal, Greeting] : [];
  return [
    <Shown key="status" name="status" value={[status, error?.code ?? ""].join(" ").trim()} />,
    ...parts.map((Part, at) => <Part key={at} client={client} id={id} field={field} />),
  ];
}

function Lobby({ url, options }) {
  const { rooms, error } = useRooms(url, options, (all) => all.map(({ name }) => name));
  return <Shown name="rooms" value={error?.code ?? rooms} />;
}

const root = createRoot(document.body.appendChild(document.createElement("div")));
const VIEWS = { Game, Lobby, Nothing: () => null };

function render(view, props) {
  const View = VIEWS[view];
  root.render(
    <StrictMode>
      <View {...props} />
    </StrictMode>,
  );
}

Object.assign(globalThis, { commits, render });
