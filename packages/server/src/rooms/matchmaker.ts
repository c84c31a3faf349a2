import { randomBytes } from "node:crypto";
import { guarded, RaskError, type RoomListing, type RoomMetadata } from "@rask/connection/internal";
import type { Context } from "../context.ts";
import type { RoomPlace, RoomRecord } from "../directory/room-directory.ts";
import { LiveRoom } from "./live-room.ts";
import { matches } from "./metadata.ts";
import { Ticker } from "./ticker.ts";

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
export const shuttingDown = (): RaskError =>
  new RaskError("SHUTDOWN", "The server is shutting down.");

/** This server's rooms, and the choice of a room for each client. */
export class Lobby {
  readonly rooms: Map<string, LiveRoom> = new Map();
  draining: boolean = false;
  readonly #context: Context;
  readonly #ticker: Ticker;
  readonly #promised: Map<string, RoomRecord & RoomPlace & { untilMs: number }> = new Map();
  /** Requests for any seat wait their turn, or each of a burst would open a room of its own. */
  #turn: Promise<unknown> = Promise.resolve();
  #arrivals: number = 0;
  /** The last listing, while requests that came before it still wait. It is new enough for them. */
  #listing: { upTo: number; rooms: Promise<(RoomRecord & RoomPlace)[]> } | undefined;
  readonly #whenEmpty: (() => void)[] = [];

  constructor(context: Context) {
    this.#context = context;
    this.#ticker = new Ticker(context, (send) => {
      for (const room of this.rooms.values()) room.step(send);
    });
  }

  open(): Promise<void> {
    const { directory, logger } = this.#context;
    return directory.open({
      rooms: () => [...this.rooms.values()].map((room) => this.#recordOf(room)),
      displaced: (name) => this.rooms.get(name)?.close("Another server has taken over the room."),
      error: (err) => logger.warn({ err }, "The room directory failed."),
    });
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
    const place = await this.#ask(this.#context.directory.find(room));
    return place?.url === undefined ? undefined : { url: place.url, room };
  }

  async list(match: RoomMetadata | undefined): Promise<RoomListing[]> {
    const rooms = await this.#ask(this.#context.directory.list());
    return rooms
      .filter(({ hidden, metadata }) => !hidden && matches(metadata, match))
      .slice(0, MAX_LISTED_ROOMS);
  }

  /** Takes no new rooms, and resolves when the last one has closed, at the latest in `graceMs`. */
  drain(graceMs: number): Promise<void> {
    const { directory, clock } = this.#context;
    if (!this.draining) {
      this.draining = true;
      directory.drain();
      for (const room of this.rooms.values()) this.#sync(room);
    }
    const endAll = (): void => this.rooms.forEach((room) => room.end(shuttingDown()));
    if (graceMs === 0) endAll();
    if (this.rooms.size === 0) return Promise.resolve();
    return new Promise((resolve) => this.#whenEmpty.push(clock.schedule(graceMs, endAll), resolve));
  }

  async #placeIn(name: string, request: SeatRequest): Promise<Redirect | undefined> {
    const { directory } = this.#context;
    if (!this.rooms.has(name) && request.isWaiting()) {
      const { url } = await this.#ask(directory.claim(name)).catch((error: unknown) => {
        throw this.draining ? shuttingDown() : error;
      });
      if (url !== undefined) return { url, room: name };
    }
    const running = this.rooms.get(name);
    if (!request.isWaiting() || (!running && this.draining)) {
      if (!running) directory.release(name);
      throw shuttingDown();
    }

    const room = running ?? this.#openRoom(name, name.startsWith(UNNAMED) ? request.match : {});
    try {
      if (!matches(room.metadata, request.match)) {
        throw new RaskError("NO_MATCH", "No room has the metadata that was asked for.");
      }
      request.take(room);
    } finally {
      if (room.players.size === 0) room.close();
    }
    return undefined;
  }

  async #placeAnywhere(request: SeatRequest, arrival: number): Promise<Redirect | undefined> {
    const { clock, roomCapacity, options } = this.#context;
    if (this.#takeLocalSeat(request)) return undefined;
    const listed = options.cluster ? await this.#listingFor(arrival) : [];
    if (this.#takeLocalSeat(request)) return undefined;

    let room = this.#withPromised(listed).find((each) => each.url && hasSeat(each, request.match));
    if (!room) {
      const name = UNNAMED + randomBytes(9).toString("base64url");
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
      this.#listing = { upTo: this.#arrivals, rooms: this.#ask(this.#context.directory.list()) };
    }
    return this.#listing.rooms;
  }

  #withPromised(listed: (RoomRecord & RoomPlace)[]): (RoomRecord & RoomPlace)[] {
    const rooms = new Map(listed.map((room) => [room.name, room]));
    for (const [name, promised] of this.#promised) {
      const room = rooms.get(name) ?? promised;
      if (promised.untilMs < this.#context.clock.now()) this.#promised.delete(name);
      else rooms.set(name, { ...room, players: Math.max(room.players, promised.players) });
    }
    return [...rooms.values()];
  }

  /** True if the request needs nothing more. */
  #takeLocalSeat(request: SeatRequest): boolean {
    if (!request.isWaiting()) return true;
    if (this.draining) return false;
    for (const room of this.rooms.values()) {
      if (room.players.size >= room.capacity || !hasSeat(room.record, request.match)) continue;
      request.take(room);
      return true;
    }
    return false;
  }

  #openRoom(name: string, metadata: RoomMetadata = {}): LiveRoom {
    const { options, logger } = this.#context;
    const room = new LiveRoom(this.#context, name, Object.freeze(metadata), () => this.#sync(room));
    this.rooms.set(name, room);
    this.#ticker.start();
    logger.debug({ room: name }, "A room opened.");
    if (options.onRoom) guarded(room.report, options.onRoom, room);
    return room;
  }

  #sync(room: LiveRoom): void {
    const { directory, logger } = this.#context;
    // A room is published from its first player on, so its settings are never seen half made.
    if (room.isOpen) {
      if (room.players.size > 0) directory.publish(this.#recordOf(room));
      return;
    }
    this.rooms.delete(room.name);
    directory.release(room.name);
    logger.debug({ room: room.name }, "A room closed.");
    if (this.rooms.size > 0) return;
    this.#ticker.stop();
    for (const done of this.#whenEmpty.splice(0)) done();
  }

  /** Nobody is offered a room that is about to be closed. Its name still leads to it. */
  #recordOf({ record }: LiveRoom): RoomRecord {
    return this.draining ? { ...record, hidden: true } : record;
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
