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
import type { Reporter } from "../reporter.ts";
import type { Player, RoomInterest } from "./room.ts";

type Filter = (player: Player, type: string, entity: unknown) => boolean;

interface InterestRoom {
  readonly world: World;
  readonly seats: ReadonlyMap<number, { readonly face: Player }>;
  readonly frames: { isFor(player: number): boolean };
  readonly report: (error: unknown) => void;
}

/** Turns game code's interest into an audience's. Where that code throws, the player sees nothing. */
export function interestOf(
  room: InterestRoom,
  interest: RoomInterest,
  reporter: Reporter,
): Interest {
  const { world, seats, frames } = room;
  let failedIn = 0;
  // It is asked for each player and entity, so one fault would fill the log.
  const report = (error: unknown): void => {
    if (failedIn !== world.openFrame) room.report(error);
    failedIn = world.openFrame;
  };
  const atOnce = <Answer>(answer: Answer): Answer | undefined => {
    if (!(answer instanceof Promise)) return answer;
    report(new RaskError("BAD_CALL", "An interest must answer at once, not with a promise."));
    return undefined;
  };

  const asking =
    (filter: unknown) =>
    (id: number, entity: unknown): boolean => {
      const { shape, handle } = entity as EntityRecord;
      const type = shape.index === PLAYER_TYPE ? "$player" : shape.name;
      const player = seats.get(id)?.face;
      return !!player && !!atOnce(guarded(report, filter as Filter, player, type, handle));
    };

  if (typeof interest === "function") {
    const filter = new FilterInterest(world, asking(interest));
    // A filter starts anew in each frame, so a kick need not run it for those who stay.
    return { update: (view) => void (frames.isFor(view.player) && filter.update(view)) };
  }
  reporter.checkOptions("setInterest", interest, ["radius", "focus", "filter"]);
  const { radius, focus, filter } = interest as Extract<RoomInterest, { radius: number }>;
  if (!Number.isFinite(radius) || radius <= 0 || (filter && typeof filter !== "function")) {
    const advice =
      "An interest is a function, or has a radius above 0 and may have a filter function.";
    throw new RaskError("BAD_CALL", advice);
  }
  return new DistanceInterest(world, {
    radius,
    focusOf: focus && ((id) => atOnce(guarded(report, focus, seats.get(id)!.face))),
    filter: filter && asking(filter),
  });
}
