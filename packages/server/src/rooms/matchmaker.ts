import { randomBytes } from "node:crypto";
import { type Clock, RaskError, type RoomListing, type RoomMetadata } from "@rask/connection";
import type { RoomDirectory, RoomPlace, RoomRecord } from "../directory/room-directory.ts";
import type { LiveRoom } from "./live-room.ts";
import { matches } from "./metadata.ts";
import { type OpenRooms, shuttingDown } from "./open-rooms.ts";

export interface MatchmakerParts {
  readonly rooms: OpenRooms;
  readonly directory: RoomDirectory;
  readonly clock: Clock;
  /** The directory may know of rooms that are not here. */
  readonly isCluster: boolean;
  readonly roomCapacity: number;
}

export interface Redirect {
  readonly url: string;
  /** Empty for any free seat there. */
  readonly room: string;
}

export interface SeatRequest {
  /** Undefined asks for any free seat. */
  readonly name: string | undefined;
  readonly match: RoomMetadata | undefined;
  /** Called in the same turn in which the room is chosen, so that nobody can get in between. */
  take(room: LiveRoom): void;
  isWaiting(): boolean;
}

const UNNAMED = "~";
const MAX_LISTED_ROOMS = 1000;
/** How long a player who was sent to another server is counted there before the directory shows it. */
const PROMISE_MS = 2000;

export const isGeneratedName = (name: string): boolean => /^~[\w-]{12}$/.test(name);

/** Chooses a room for each client, here or on another server. */
export class Matchmaker {
  readonly #parts: MatchmakerParts;
  readonly #promised: Map<string, RoomRecord & RoomPlace & { untilMs: number }> = new Map();
  /** Requests for any seat wait their turn, or each of a burst would open a room of its own. */
  #turn: Promise<unknown> = Promise.resolve();
  #arrivals: number = 0;
  /** The last listing, while requests that came before it still wait. It is new enough for them. */
  #listing: { upTo: number; rooms: Promise<(RoomRecord & RoomPlace)[]> } | undefined;

  constructor(parts: MatchmakerParts) {
    this.#parts = parts;
  }

  roomHere(name: string): LiveRoom | undefined {
    return this.#parts.rooms.byName.get(name);
  }

  /** Seats the client here, or returns where it must go. */
  async place(request: SeatRequest): Promise<Redirect | undefined> {
    if (request.name !== undefined) return this.#placeIn(request.name, request);
    if (this.#takeLocalSeat(request)) return undefined;
    const arrival = ++this.#arrivals;
    const placed = this.#turn.then(() => this.#placeAnywhere(request, arrival));
    const done = (): void => {
      if (this.#listing?.upTo === arrival) this.#listing = undefined;
    };
    this.#turn = placed.then(done, done);
    return placed;
  }

  /** Where a room that is not here lives. */
  async find(room: string): Promise<Redirect | undefined> {
    const place = await this.#ask(this.#parts.directory.find(room));
    return place?.url === undefined ? undefined : { url: place.url, room };
  }

  async list(match: RoomMetadata | undefined): Promise<RoomListing[]> {
    const rooms = await this.#ask(this.#parts.directory.list());
    return rooms
      .filter(({ hidden, metadata }) => !hidden && matches(metadata, match))
      .slice(0, MAX_LISTED_ROOMS);
  }

  async #placeIn(name: string, request: SeatRequest): Promise<Redirect | undefined> {
    const { directory, rooms } = this.#parts;
    if (!this.roomHere(name) && request.isWaiting()) {
      const { url } = await this.#ask(directory.claim(name)).catch((error: unknown) => {
        throw rooms.draining ? shuttingDown() : error;
      });
      if (url !== undefined) return { url, room: name };
    }
    const running = this.roomHere(name);
    if (!request.isWaiting() || (!running && rooms.draining)) {
      if (!running) directory.release(name);
      throw shuttingDown();
    }

    const room = running ?? rooms.open(name, name.startsWith(UNNAMED) ? request.match : {});
    try {
      if (!matches(room.metadata, request.match)) {
        throw new RaskError("NO_MATCH", "No room has the metadata that was asked for.");
      }
      request.take(room);
    } finally {
      if (room.seats.size === 0) room.close();
    }
    return undefined;
  }

  async #placeAnywhere(request: SeatRequest, arrival: number): Promise<Redirect | undefined> {
    const { clock, roomCapacity, isCluster } = this.#parts;
    if (this.#takeLocalSeat(request)) return undefined;
    const listed = isCluster ? await this.#listingFor(arrival) : [];
    if (this.#takeLocalSeat(request)) return undefined;

    let room = this.#withPromised(listed).find((each) => each.url && hasSeat(each, request.match));
    if (!room) {
      const name = this.#newName();
      const redirect = await this.#placeIn(name, request);
      if (!redirect) return undefined;
      const settings = { capacity: roomCapacity, locked: false, hidden: false };
      room = { ...settings, name, url: redirect.url, players: 0, metadata: request.match ?? {} };
    }
    const { name, url, players } = room;
    this.#promised.set(name, { ...room, players: players + 1, untilMs: clock.now() + PROMISE_MS });
    // A listed seat may be gone on arrival. Asked for any seat, that server then looks further.
    return { url: url!, room: listed.some((each) => each.name === name) ? "" : name };
  }

  /** One listing serves a burst, or each request would wait for those of all before it. */
  #listingFor(arrival: number): Promise<(RoomRecord & RoomPlace)[]> {
    if (!this.#listing || this.#listing.upTo < arrival) {
      this.#listing = { upTo: this.#arrivals, rooms: this.#ask(this.#parts.directory.list()) };
    }
    return this.#listing.rooms;
  }

  #withPromised(listed: (RoomRecord & RoomPlace)[]): (RoomRecord & RoomPlace)[] {
    const rooms = new Map(listed.map((room) => [room.name, room]));
    for (const [name, promised] of this.#promised) {
      const room = rooms.get(name) ?? promised;
      if (promised.untilMs < this.#parts.clock.now()) this.#promised.delete(name);
      else rooms.set(name, { ...room, players: Math.max(room.players, promised.players) });
    }
    return [...rooms.values()];
  }

  /** True if the request needs nothing more. */
  #takeLocalSeat(request: SeatRequest): boolean {
    if (!request.isWaiting()) return true;
    const { rooms } = this.#parts;
    if (rooms.draining) return false;
    for (const room of rooms.byName.values()) {
      if (room.seats.size >= room.capacity || !hasSeat(room.record, request.match)) continue;
      request.take(room);
      return true;
    }
    return false;
  }

  #newName(): string {
    const { clock } = this.#parts;
    const bytes = randomBytes(9);
    return (
      UNNAMED +
      Buffer.from(clock.random ? bytes.map(() => 256 * clock.random!()) : bytes).toString(
        "base64url",
      )
    );
  }

  async #ask<Answer>(question: Promise<Answer>): Promise<Answer> {
    try {
      return await question;
    } catch (cause) {
      const message = "The room directory is out of reach. Running games go on; try again soon.";
      throw new RaskError("DIRECTORY_UNAVAILABLE", message, { cause });
    }
  }
}

/** Without a `match`, or with an empty one, only unnamed rooms are on offer. */
function hasSeat(room: RoomRecord, match: RoomMetadata | undefined): boolean {
  if (room.locked || room.hidden || room.players >= room.capacity) return false;
  if (!match || Object.keys(match).length === 0) return room.name.startsWith(UNNAMED);
  return matches(room.metadata, match);
}
