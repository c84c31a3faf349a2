import { type Clock, RaskError } from "@rask/connection";
import { answerTo } from "../directory/answer.ts";
import type { RoomDirectory, RoomRecord } from "../directory/room-directory.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import { type OpenRooms, shuttingDown } from "../rooms/open-rooms.ts";
import { generateName, UNNAMED } from "../rooms/room-names.ts";
import { type RemoteRoom, RemoteSeats } from "./remote-seats.ts";
import { type SeatRequest, SeatSearch } from "./seat-search.ts";

export interface RoomFinderParts {
  readonly rooms: OpenRooms;
  readonly directory: RoomDirectory;
  readonly clock: Clock;
  /** The directory may know of rooms that are not here. */
  readonly isCluster: boolean;
}

export interface Redirect {
  readonly url: string;
  /** Empty for any free seat there. */
  readonly room: string;
}

/** The client stands at a door here. Its answer is a value, since it is awaited out of turn. */
interface Entering {
  readonly refusal: Promise<RaskError | undefined>;
  /** Set if a search may go on past this room. */
  readonly found?: string;
}

/** How far a search has come: to a door here, to another server, or to a room to ask about. */
type Step = Entering | Redirect | { readonly askAbout: string };

/** These say nothing of the next room. */
const REFUSALS_OF_ONE_ROOM = ["ROOM_FULL", "ROOM_LOCKED", "ROOM_CLOSED", "NO_MATCH", "REFUSED"];

export const roomNotFound = (): RaskError =>
  new RaskError("ROOM_NOT_FOUND", "There is no such room.");

/** Chooses a room for each client, here or on another server. */
export class RoomFinder {
  readonly #parts: RoomFinderParts;
  readonly #remote: RemoteSeats;
  readonly #asking: Map<SeatSearch, string> = new Map();
  /** Requests for any seat wait their turn, or each of a burst would open a room of its own. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(parts: RoomFinderParts) {
    this.#parts = parts;
    this.#remote = new RemoteSeats(parts.directory, parts.clock);
  }

  roomHere(name: string): LiveRoom | undefined {
    return this.#parts.rooms.byName.get(name);
  }

  /** Seats the client here, or returns where it must go. */
  async place(request: SeatRequest): Promise<Redirect | undefined> {
    const search = new SeatSearch(request, this.#asking);
    for (;;) {
      const step =
        request.name === undefined
          ? (this.#tryHere(search) ?? (await this.#tryInTurn(search)))
          : await this.#placeIn(request.name, request);
      if ("url" in step) return step;
      // Both wait out of turn, so that a slow answer holds up nobody else.
      if ("askAbout" in step) {
        await search.askAbout(step.askAbout);
        continue;
      }
      const refusal = await step.refusal;
      if (!refusal) return undefined;
      if (!step.found || !REFUSALS_OF_ONE_ROOM.includes(refusal.code)) throw refusal;
      search.refusals.set(step.found, refusal);
    }
  }

  /** Where a room that was not here lives. A saved one may be here afterwards. */
  async find(room: string): Promise<Redirect | undefined> {
    const url = await this.#parts.rooms.locate(room, false);
    return url === undefined ? undefined : { url, room };
  }

  async #placeIn(name: string, request: SeatRequest): Promise<Entering | Redirect> {
    const { rooms } = this.#parts;
    const { kind, match, creates } = request;
    if (!this.roomHere(name) && request.isWaiting()) {
      // A name that was made up just now has no save.
      const url = await (request.name === undefined
        ? rooms.claim(name)
        : rooms.locate(name, creates));
      if (url !== undefined) return { url, room: name };
    }
    if (!request.isWaiting()) {
      if (creates) rooms.release(name);
      throw shuttingDown();
    }
    const running = this.roomHere(name);
    if (running) return entering(running, request);
    if (!creates) throw roomNotFound();
    const metadata = (name.startsWith(UNNAMED) && match) || Object.freeze({});
    return rooms.open({ name, kind, metadata }, (room) => entering(room, request));
  }

  #tryInTurn(search: SeatSearch): Promise<Step> {
    const arrival = this.#remote.arrive();
    const step = this.#turn.then(() => this.#tryAnywhere(search, arrival));
    const done = (): void => this.#remote.leave(arrival);
    this.#turn = step.then(done, done);
    return step;
  }

  async #tryAnywhere(search: SeatSearch, arrival: number): Promise<Step> {
    const { isCluster, clock } = this.#parts;
    const { request, refusals } = search;
    const before = this.#tryHere(search);
    if (before) return before;
    // Another server knows of no refusal here, and would send the client back.
    const looksFurther = isCluster && refusals.size === 0;
    const found = looksFurther ? await answerTo(this.#remote.find(search, arrival)) : undefined;
    const meanwhile = this.#tryHere(search);
    if (meanwhile) return meanwhile;

    let room: RemoteRoom | undefined = found?.room;
    if (room && search.mustAskAbout(room.name)) return { askAbout: room.name };
    if (!room) {
      if (!request.creates) throw [...refusals.values()].pop() ?? roomNotFound();
      const name = generateName(clock);
      const step = await this.#placeIn(name, request);
      if (!("url" in step)) return step;
      const { kind, match: metadata = {} } = request;
      const settings = { capacity: kind.roomCapacity, locked: false, hidden: false };
      room = { ...settings, name, kind: kind.name, url: step.url, players: 0, metadata };
    }
    this.#remote.promise(room);
    // A listed seat may be gone on arrival. Asked for any seat, that server then looks further.
    return { url: room.url!, room: found?.isListed ? "" : room.name };
  }

  #tryHere(search: SeatSearch): Step | undefined {
    if (!search.request.isWaiting()) return { refusal: Promise.resolve(undefined) };
    const name = search.choose(this.#roomsWithSpace())?.name;
    if (name === undefined) return undefined;
    if (search.mustAskAbout(name)) return { askAbout: name };
    return { ...entering(this.roomHere(name)!, search.request), found: name };
  }

  *#roomsWithSpace(): Iterable<RoomRecord> {
    const { rooms } = this.#parts;
    for (const room of rooms.byName.values()) {
      if (room.door.playerCount < room.settings.capacity) yield rooms.recordOf(room);
    }
  }
}

function entering(room: LiveRoom, request: SeatRequest): Entering {
  const refusal = request.enter(room).then(
    () => undefined,
    (error: RaskError) => error,
  );
  return { refusal };
}
