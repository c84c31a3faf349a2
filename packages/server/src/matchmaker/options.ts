import { RaskError } from "@rask/connection";
import type { Game } from "@rask/replication";
import { checkInteger, checkKeys } from "../limits.ts";
import type { RoomHandle } from "../rooms/room-handle.ts";
import type { Player } from "../rooms/room.ts";

export interface MatchmakerOptions<G extends Game = Game, User = unknown> {
  /** Players in a match. */
  size: number;
  /** Makes the room for a match, as with `room.server.createRoom`. A lone player is a party of one. */
  createRoom(parties: Player<G, User>[][]): RoomHandle<User> | PromiseLike<RoomHandle<User>>;
  /** How far apart the ratings in a match may be at first. Default 100. */
  range?: number;
  /** What the range gains for each second that the longest of them has waited. Default 20. */
  widenPerSecond?: number;
  /** Default: no limit. */
  maxRange?: number;
  /** Players. Default 10,000. */
  maxWaiting?: number;
}

export interface WaitOptions {
  /** Default 0. A party's is the mean of its players'. */
  rating?: number;
  /** Players who give the same text are matched together, once `partySize` of them wait. */
  party?: string;
  partySize?: number;
}

export type Rules = Required<Omit<MatchmakerOptions, "createRoom">>;

const NUMBERS = ["size", "range", "widenPerSecond", "maxRange", "maxWaiting"];

export function rulesOf(options: MatchmakerOptions): Rules {
  checkKeys("createMatchmaker", options, [...NUMBERS, "createRoom"]);
  const { range = 100, widenPerSecond = 20, maxRange = Infinity } = options;
  if (typeof options.createRoom !== "function") {
    throw new RaskError("BAD_OPTION", "createRoom must be a function.");
  }
  for (const [name, value] of Object.entries({ range, widenPerSecond, maxRange })) {
    if (typeof value === "number" && value >= 0) continue;
    throw new RaskError("BAD_OPTION", `${name} must be a number from 0 up.`);
  }
  const size = checkInteger("size", options.size, 1, 1000);
  const maxWaiting = checkInteger("maxWaiting", options.maxWaiting ?? 10_000, size);
  return { size, range, widenPerSecond, maxRange, maxWaiting };
}

export function checkWait(options: WaitOptions): void {
  checkKeys("wait", options, ["rating", "party", "partySize"]);
  const { rating = 0, party, partySize } = options;
  if (!Number.isFinite(rating)) throw new RaskError("BAD_OPTION", "rating must be a number.");
  if (
    party === undefined
      ? (partySize ?? 1) === 1
      : typeof party === "string" && partySize !== undefined
  )
    return;
  throw new RaskError("BAD_OPTION", "A party needs both a `party` text and a `partySize`.");
}
