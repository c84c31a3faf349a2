import type { RaskError, RoomMetadata } from "@rask/connection";
import type { RoomRecord } from "../directory/room-directory.ts";
import type { Kind } from "../kinds.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import { matches } from "../rooms/metadata.ts";
import { isGeneratedName, UNNAMED } from "../rooms/room-names.ts";

export interface SeatRequest {
  /** Undefined asks for any free seat. */
  readonly name: string | undefined;
  readonly kind: Kind;
  readonly match: RoomMetadata | undefined;
  /** Whether a room may be opened for it. */
  readonly creates: boolean;
  /** Asks the game about a named room that was found for the client. Absent if all may enter. */
  readonly mayEnter: ((room: string) => Promise<boolean>) | undefined;
  /** Called in the same turn in which the room is chosen, so that nobody can get in between. */
  enter(room: LiveRoom): Promise<void>;
  isWaiting(): boolean;
}

/** Each question may cost the game a query, so after these only unnamed rooms are tried. */
const MAX_QUESTIONS = 8;
/** So may each room that turns the client away. After these it gets a new room. */
const MAX_REFUSALS = 8;

/** One client's search for any free seat, with what the game has said about named rooms. */
export class SeatSearch {
  readonly request: SeatRequest;
  /** All searches of this server that wait for an answer, and the room that each asked about. */
  readonly #asking: Map<SeatSearch, string>;
  readonly #answers: Map<string, boolean> = new Map();
  /** The rooms that have turned it away, and why. */
  readonly refusals: Map<string, RaskError> = new Map();

  constructor(request: SeatRequest, asking: Map<SeatSearch, string>) {
    this.request = request;
    this.#asking = asking;
  }

  get hasQuestionsLeft(): boolean {
    return this.#answers.size < MAX_QUESTIONS;
  }

  mustAskAbout(name: string): boolean {
    return !!this.request.mayEnter && !isGeneratedName(name) && !this.#answers.get(name);
  }

  async askAbout(name: string): Promise<void> {
    // An answer may never come.
    for (const other of this.#asking.keys()) {
      if (!other.request.isWaiting()) this.#asking.delete(other);
    }
    this.#asking.set(this, name);
    this.#answers.set(name, await this.request.mayEnter!(name));
    this.#asking.delete(this);
  }

  /**
   * The room to try next. One whose free seats others are asking about comes last, so that a burst
   * spreads out. It is not ruled out, since those others may be refused.
   */
  choose<Room extends RoomRecord>(rooms: Iterable<Room>): Room | undefined {
    if (this.refusals.size >= MAX_REFUSALS) return undefined;
    const usable: Room[] = [];
    for (const room of rooms) {
      if (!hasSeat(room, this.request) || this.refusals.has(room.name)) continue;
      if (!this.mustAskAbout(room.name)) {
        if (usable.length === 0 || this.#answers.has(room.name)) return room;
        usable.push(room);
      } else if (this.hasQuestionsLeft && !this.#answers.has(room.name)) usable.push(room);
    }
    return usable.find((room) => !this.isContested(room)) ?? usable[0];
  }

  isContested({ name, players, capacity }: RoomRecord): boolean {
    if (!this.mustAskAbout(name)) return false;
    for (const room of this.#asking.values()) if (room === name) players++;
    return players >= capacity;
  }
}

/** Without a `match`, or with an empty one, only unnamed rooms are on offer. */
function hasSeat(room: RoomRecord, { kind, match }: SeatRequest): boolean {
  if (room.kind !== kind.name) return false;
  if (room.locked || room.hidden || room.players >= room.capacity) return false;
  if (!match || Object.keys(match).length === 0) return room.name.startsWith(UNNAMED);
  return matches(room.metadata, match);
}
