import type { Room, ServerOptions } from "@rask/server";
import { COLORS, type Game, game } from "../game.ts";
import { addBot } from "./bot.ts";
import { addChat } from "./chat.ts";
import { addPlainPlayers } from "./plain-players.ts";
import { playCoins } from "./rules.ts";

export const gameOptions: ServerOptions<Game> = {
  game,
  roomCapacity: COLORS.length,
  plainClients: true,
  limits: {
    // At a 150 ms round trip, a player's picture is 300 to 400 ms old when its input is applied.
    rewindMs: 500,
    // Long enough for a reload. A closed tab's fox stands about for this long.
    resumeMs: 10_000,
  },
  onRoom(room) {
    for (const add of [playCoins, addChat, addBot, addPlainPlayers, reportDownlink]) add(room);
  },
};

function reportDownlink(room: Room<Game>): void {
  room.every(500, () => {
    for (const player of room.players.values()) {
      const { lossRate, repairs } = player.stats;
      if (!player.away) player.send("downlink", { lossRate, repairs });
    }
  });
}
