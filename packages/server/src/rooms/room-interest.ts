import { guarded, RaskError } from "@rask/connection/internal";
import {
  DistanceInterest,
  FilterInterest,
  type Interest,
  PLAYER_TYPE,
} from "@rask/replication/internal";
import type { LiveRoom } from "./live-room.ts";
import type { Player, RoomInterest } from "./room.ts";

/** Turns game code's interest into the world's. Where that code throws, the player sees nothing. */
export function interestOf(room: LiveRoom, interest: RoomInterest): Interest {
  const { world, players, report } = room;
  if (typeof interest === "function") {
    const sees = interest as (player: Player, type: string, entity: unknown) => boolean;
    return new FilterInterest(world, (id, { shape, handle }) => {
      const type = shape.index === PLAYER_TYPE ? "$player" : shape.name;
      const player = players.get(id);
      const answer: unknown = player && guarded(report, sees, player, type, handle);
      return !!answer && !(answer instanceof Promise);
    });
  }
  const { radius, focus } = interest as Extract<RoomInterest, { radius: number }>;
  if (!Number.isFinite(radius) || radius <= 0) {
    throw new RaskError("BAD_CALL", "An interest is a function, or has a radius above 0.");
  }
  return new DistanceInterest(
    world,
    radius,
    focus && ((id) => guarded(report, focus, players.get(id)!)),
  );
}
