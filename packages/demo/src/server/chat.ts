import type { Room } from "@rask/server";
import type { Game } from "../game.ts";
import { foxOf, tidy } from "./rules.ts";

/** Each line is copied to everyone, so one player must not be able to fill the others' backlogs. */
const LINES_PER_SECOND = 10;

export function addChat(room: Room<Game>): void {
  const lines = new Map<number, number>();
  room.every(1000, () => lines.clear());

  room.onEvent("say", ({ text }, player) => {
    const count = (lines.get(player.id) ?? 0) + 1;
    lines.set(player.id, count);
    if (count <= LINES_PER_SECOND) room.broadcast("said", { by: foxOf(room, player)!.id, text });
  });
  room.onEvent("rename", ({ name }, player) => {
    foxOf(room, player)!.name = tidy(name);
  });
}
