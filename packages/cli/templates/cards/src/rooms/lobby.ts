// Leads players to tables. Each request is answered with a ticket for a seat.
import { createMatchmaker, type Room } from "@rask/server";
import type { Lobby } from "../game.ts";

export function openLobby(room: Room<Lobby>): void {
  const table = { kind: "table", options: {} };
  const queue = createMatchmaker(room, {
    size: 2,
    createRoom: () => room.server.createRoom({ ...table, hidden: true }),
  });

  room.onRequest("findMatch", async (_, player) => ({ ticket: await queue.wait(player) }));
  room.onRequest("giveUp", (_, player) => void queue.leave(player));

  room.onRequest("openTable", async ({ title }) => {
    const opened = await room.server.createRoom({ ...table, metadata: { title } });
    return { ticket: await opened.reserve() };
  });
}
