import { RaskError } from "@rask/connection";
import { guarded } from "@rask/connection/internal-server";
import {
  DistanceInterest,
  type EntityRecord,
  FilterInterest,
  type Interest,
  PLAYER_TYPE,
  type World,
} from "@rask/replication/internal-server";
import type { Player, RoomInterest } from "./room.ts";

interface InterestRoom {
  readonly world: World;
  readonly players: ReadonlyMap<number, Player>;
  readonly report: (error: unknown) => void;
}

/** Turns game code's interest into an audience's. Where that code throws, the player sees nothing. */
export function interestOf(room: InterestRoom, interest: RoomInterest): Interest {
  const { world, players, report } = room;
  if (typeof interest === "function") {
    const sees = interest as (player: Player, type: string, entity: unknown) => boolean;
    return new FilterInterest(world, (id, entity) => {
      const { shape, handle } = entity as EntityRecord;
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
