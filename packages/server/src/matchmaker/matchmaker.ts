// It uses only what any game can: a room's notices and timers, and `reserve`.
import { RaskError } from "@rask/connection";
import type { Game } from "@rask/replication";
import { Refusal } from "../rooms/refusal.ts";
import type { Player, Room } from "../rooms/room.ts";
import { Grouping } from "./grouping.ts";
import { checkWait, type MatchmakerOptions, rulesOf, type WaitOptions } from "./options.ts";
import { type Party, WaitingList } from "./waiting-list.ts";

export interface Matchmaker<G extends Game = Game, User = unknown> {
  /** How many players wait. */
  readonly waiting: number;
  /** Resolves to the player's ticket. Rejects with a `Refusal` if it leaves, or cannot wait. */
  wait(player: Player<G, User>, options?: WaitOptions): Promise<string>;
  /** Takes the player and its party out. One who is away or has left the room is out by itself. */
  leave(player: Player<G, User>): void;
}

const ROUND_SECONDS = 0.25;
const RETRY_MS = 1000;
/** For making a room. It outlasts the time in which a cluster forgets a dead server. */
const PATIENCE_SECONDS = 30;
/** The next attempt may land on another server. */
const PASSING = ["DIRECTORY_UNAVAILABLE", "SHUTDOWN", "SERVER_FULL", "ROOM_NOT_FOUND"];

/** A queue for the players of `room`, which gives each group that fits tickets to a new room. */
export function createMatchmaker<G extends Game, User>(
  room: Room<G, User>,
  options: MatchmakerOptions<G, User>,
): Matchmaker<G, User> {
  return matchmakerOf(room as unknown as Room, options as MatchmakerOptions) as Matchmaker<G, User>;
}

function matchmakerOf(room: Room, options: MatchmakerOptions): Matchmaker {
  const rules = rulesOf(options);
  const list = new WaitingList(rules);
  let seconds = 0;
  let lastRound = 0;

  function round(): void {
    const parties = list.ready();
    const grouping = new Grouping(rules.size, parties);
    for (const party of parties) {
      const range = rules.range + rules.widenPerSecond * (seconds - party.since);
      const group = grouping.take(party, Math.min(rules.maxRange, range));
      if (group) void seat(group);
    }
  }

  async function seat(group: Party[]): Promise<void> {
    const requeue = (): void => group.forEach((party) => (party.isMatched = false));
    const fail = (error: unknown): void => group.forEach((party) => list.fail(party, error));
    const cancelTimeout = room.after(PATIENCE_SECONDS * 1000, () =>
      fail(new RaskError("TIMEOUT", `createRoom did not end within ${PATIENCE_SECONDS} s.`)),
    );
    for (const party of group) party.isMatched = true;
    try {
      const tickets = await reserveAll(group);
      // Without one who has left meanwhile, the others would wait in that room for ever.
      if (!group.every((party) => list.has(party))) return requeue();
      group.forEach((party, at) => list.grant(party, tickets[at]!));
    } catch (error) {
      if (!PASSING.includes((error as RaskError | undefined)?.code ?? "")) return fail(error);
      for (const party of group) {
        if (seconds - (party.stuckSince ??= seconds) > PATIENCE_SECONDS) list.fail(party, error);
      }
      room.after(RETRY_MS, requeue);
    } finally {
      cancelTimeout();
    }
  }

  async function reserveAll(group: Party[]): Promise<string[][]> {
    const playersOf = ({ members }: Party): Player[] => members.map(({ player }) => player);
    const table = await options.createRoom(group.map(playersOf));
    return Promise.all(
      group.map((party) =>
        Promise.all(playersOf(party).map(({ user }) => table.reserve({ user }))),
      ),
    );
  }

  const leave = (player: Player): void => list.drop(player);
  room.on("away", leave);
  room.on("leave", leave);
  room.on("tick", (step) => {
    seconds += step;
    if (seconds - lastRound < ROUND_SECONDS) return;
    lastRound = seconds;
    round();
  });

  return {
    get waiting() {
      return list.size;
    },
    async wait(player, given = {}) {
      checkWait(given);
      // Game code may have awaited a rating, and the player may have gone meanwhile.
      if (player.away || !room.players.has(player.id)) {
        throw new Refusal("LEFT_QUEUE", "The player is not in the room.");
      }
      return list.add(player, given, seconds);
    },
    leave,
  };
}
