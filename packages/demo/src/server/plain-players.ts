import type { Player, PlayerState, Room } from "@rask/server";
import { along, angleTo, distance, FACING_LEFT, type Game, SPEED, WALKING } from "../game.ts";
import { foxOf, spawnFox } from "./rules.ts";

/** Lets in clients that know nothing but `x`, `y` and `status`. */
export function addPlainPlayers(room: Room<Game>): void {
  // A native player's state is the server's to write.
  room.checkState((_, player) => player.plain);

  room.on("tick", (seconds) => {
    const players = [...room.players.values()];
    if (!players.some((player) => player.plain)) return;
    for (const player of players) {
      if (!player.plain) mirror(player, foxOf(room, player)!);
      else if (player.state) follow(room, player, player.state, seconds);
    }
  });
}

/** A plain client gets no entities, so it is shown a fox as its owner's state. */
function mirror(player: Player<Game>, { x, y, status }: PlayerState): void {
  const shown = player.state;
  if (shown?.x !== x || shown.y !== y || shown.status !== status) player.setState({ x, y, status });
}

/** A plain player's fox walks to where its client says it is, no faster than anyone else. */
function follow(room: Room<Game>, player: Player<Game>, claim: PlayerState, seconds: number): void {
  const fox =
    foxOf(room, player) ??
    Object.assign(spawnFox(room, "Plain client", player), { x: claim.x, y: claim.y });
  if (fox.dazedTicks > 0) return;
  const stride = Math.min(distance(fox, claim), SPEED * seconds);
  Object.assign(fox, along(fox, angleTo(fox, claim), stride));
  fox.status = claim.status & (FACING_LEFT | WALKING);
}
