import type { Room } from "@rask/server";
import type { Game } from "../game.ts";
import { tidyChat, tidyName } from "../text.ts";
import { freeName } from "./names.ts";
import { foxOf } from "./rules.ts";

export function addChat(room: Room<Game>): void {
  room.onEvent("say", (event, player) => {
    const text = tidyChat(event.text);
    if (text) room.broadcast("said", { by: foxOf(room, player)!.id, text });
  });
  room.onEvent("rename", ({ name }, player) => {
    const fox = foxOf(room, player)!;
    if (tidyName(name)) fox.name = freeName(room, name, fox.id);
  });
}
