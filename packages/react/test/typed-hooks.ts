// Compiled by a test, and never run.
import { useConnection, useEntities, useEntity, useRooms, useRoomState } from "../src/index.ts";
import { game } from "./game.ts";

export function useAll(): unknown {
  const connection = useConnection("", { game, params: { name: "Ann" } });
  if (connection.status !== "connected") return connection.error?.code;
  const { client } = connection;
  const round: number = useRoomState(client).round;
  const text: string = useRoomState(client, (state) => `${state.round}`);
  const score: number | undefined = useEntity(client, "hero", 1)?.score;
  const ids: number[] = useEntities(client, "hero", (heroes) => heroes.map(({ id }) => id));
  const count: number | undefined = useRooms("", {}, (rooms) => rooms.length).rooms;
  // @ts-expect-error There is no such type.
  useEntities(client, "ghost");
  // @ts-expect-error There is no such field.
  useEntity(client, "hero", 1, (hero) => hero.gold);
  // @ts-expect-error The entity may be missing.
  const x: number = useEntity(client, "hero", 1, (hero) => hero.x);
  return [round, text, score, ids, count, x];
}
