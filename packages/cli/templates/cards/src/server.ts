import { defineKind, Refusal } from "@rask/server";
import { lobby, MAX_PLAYERS, table } from "./game.ts";
import { openLobby } from "./rooms/lobby.ts";
import { openTable } from "./rooms/table.ts";

export default {
  tickRate: 10,
  kinds: {
    lobby: defineKind({ game: lobby, roomCapacity: 1000, onRoom: openLobby }),
    table: defineKind({
      game: table,
      roomCapacity: MAX_PLAYERS,
      // A room that a client opens has no options.
      loadRoom({ options }) {
        if (!options) throw new Refusal("NO_SUCH_TABLE", "That table has closed.");
      },
      onRoom: openTable,
    }),
  },
};
