import { randomBytes } from "node:crypto";
import { type Clock, RaskError, type RoomListing, type RoomMetadata } from "@rask/connection";
import type { RoomDirectory, RoomRecord } from "../directory/room-directory.ts";
import type { LiveRoom } from "./live-room.ts";
import { matches } from "./metadata.ts";
import { type OpenRooms, shuttingDown } from "./open-rooms.ts";
import { type RemoteRoom, RemoteSeats } from "./remote-seats.ts";
import { type SeatRequest, SeatSearch, UNNAMED } from "./seat-search.ts";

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

/** How far a search has come: to a seat here, to another server, or to a room to ask about. */
type Step = "done" | Redirect | { readonly askAbout: string };

const MAX_LISTED_ROOMS = 1000;

/** Chooses a room for each client, here or on another server. */
export class Matchmaker {
  readonly #parts: MatchmakerParts;
  readonly #remote: RemoteSeats;
  readonly #asking: Map<SeatSearch, string> = new Map();
  /** Requests for any seat wait their turn, or each of a burst would open a room of its own. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(parts: MatchmakerParts) {
    this.#parts = parts;
    this.#remote = new RemoteSeats(parts.directory, parts.clock);
  }

  roomHere(name: string): LiveRoom | undefined {
    return this.#parts.rooms.byName.get(name);
  }

  /** Seats the client here, or returns where it must go. */
  async place(request: SeatRequest): Promise<Redirect | undefined> {
    if (request.name !== undefined) return this.#placeIn(request.name, request);
    const search = new SeatSearch(request, this.#asking);
    for (;;) {
      const step = this.#tryHere(search) ?? (await this.#tryInTurn(search));
      if (step === "done") return undefined;
      if ("url" in step) return step;
      // Out of turn, so that a slow answer holds up nobody else.
      await search.askAbout(step.askAbout);
    }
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

  #tryInTurn(search: SeatSearch): Promise<Step> {
    const arrival = this.#remote.arrive();
    const step = this.#turn.then(() => this.#tryAnywhere(search, arrival));
    const done = (): void => this.#remote.leave(arrival);
    this.#turn = step.then(done, done);
    return step;
  }

  async #tryAnywhere(search: SeatSearch, arrival: number): Promise<Step> {
    const { roomCapacity, isCluster } = this.#parts;
    const before = this.#tryHere(search);
    if (before) return before;
    const found = isCluster ? await this.#ask(this.#remote.find(search, arrival)) : undefined;
    const meanwhile = this.#tryHere(search);
    if (meanwhile) return meanwhile;

    let room: RemoteRoom | undefined = found?.room;
    if (room && search.mustAskAbout(room.name)) return { askAbout: room.name };
    if (!room) {
      const name = this.#newName();
      const redirect = await this.#placeIn(name, search.request);
      if (!redirect) return "done";
      const metadata = search.request.match ?? {};
      const settings = { capacity: roomCapacity, locked: false, hidden: false };
      room = { ...settings, name, url: redirect.url, players: 0, metadata };
    }
    this.#remote.promise(room);
    // A listed seat may be gone on arrival. Asked for any seat, that server then looks further.
    return { url: room.url!, room: found?.isListed ? "" : room.name };
  }

  #tryHere(search: SeatSearch): Step | undefined {
    if (!search.request.isWaiting()) return "done";
    const name = search.choose(this.#roomsWithSpace())?.name;
    if (name === undefined) return undefined;
    if (search.mustAskAbout(name)) return { askAbout: name };
    search.request.take(this.roomHere(name)!);
    return "done";
  }

  *#roomsWithSpace(): Iterable<RoomRecord> {
    const { draining, byName } = this.#parts.rooms;
    if (draining) return;
    for (const room of byName.values()) if (room.seats.size < room.capacity) yield room.record;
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
