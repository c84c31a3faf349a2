import type { Room } from "@rask/server";
import type { Game } from "../game.ts";
import { foxOf, tidy } from "./rules.ts";

export function addChat(room: Room<Game>): void {
  room.onEvent("say", ({ text }, player) => {
    room.broadcast("said", { by: foxOf(room, player)!.id, text });
  });
  room.onEvent("rename", ({ name }, player) => {
    foxOf(room, player)!.name = tidy(name);
  });
}
