import type { Clock } from "@rask/connection";
import type { RoomDirectory, RoomPlace, RoomRecord } from "../directory/room-directory.ts";
import { UNNAMED } from "../rooms/room-names.ts";
import type { SeatRequest, SeatSearch } from "./seat-search.ts";

export type RemoteRoom = RoomRecord & RoomPlace;

interface Offers {
  readonly match: string;
  readonly count: number;
  /** The last request that had arrived when the directory was asked. */
  readonly upTo: number;
  readonly rooms: Promise<RemoteRoom[]>;
}

/** How many rooms are asked for at first, and the factor if none of them will do. */
const FEW = 4;
/** How long a player who was sent to another server is counted there before the directory shows it. */
const PROMISE_MS = 2000;

/** The free seats of the other servers, less those that this one has just sent players to. */
export class RemoteSeats {
  readonly #directory: RoomDirectory;
  readonly #clock: Clock;
  readonly #promised: Map<string, RemoteRoom & { untilMs: number }> = new Map();
  #arrivals: number = 0;
  /** The last answer, while requests that came before it still wait. It is new enough for them. */
  #offers: Offers | undefined;

  constructor(directory: RoomDirectory, clock: Clock) {
    this.#directory = directory;
    this.#clock = clock;
  }

  /** Numbers a request that starts to wait for its turn. */
  arrive(): number {
    return ++this.#arrivals;
  }

  leave(arrival: number): void {
    if (this.#offers?.upTo === arrival) this.#offers = undefined;
  }

  /** A room for the search, and whether the directory knows of it yet. */
  async find(
    search: SeatSearch,
    arrival: number,
  ): Promise<{ room: RemoteRoom; isListed: boolean } | undefined> {
    for (let count = FEW; ;) {
      const offers = this.#offersFor(arrival, search.request, count);
      const listed = await offers.rooms;
      const room = search.choose(this.#withPromised(listed).filter(({ url }) => url));
      // Unnamed rooms come first, so only named ones can follow a named one.
      const mayBeMore =
        listed.length >= offers.count &&
        (search.hasQuestionsLeft || listed.at(-1)!.name.startsWith(UNNAMED));
      if (!mayBeMore || (room && !search.isContested(room))) {
        return room && { room, isListed: listed.some(({ name }) => name === room.name) };
      }
      count = offers.count * FEW;
    }
  }

  promise(room: RemoteRoom): void {
    const untilMs = this.#clock.now() + PROMISE_MS;
    this.#promised.set(room.name, { ...room, players: room.players + 1, untilMs });
  }

  /** One answer serves a burst, or each request would wait for those of all before it. */
  #offersFor(arrival: number, { match = {}, kind }: SeatRequest, count: number): Offers {
    const directory = this.#directory;
    const wanted = directory.offers
      ? { match: JSON.stringify([match, kind.name]), count }
      : { match: "", count: Infinity };
    const last = this.#offers;
    if (last && last.upTo >= arrival && last.match === wanted.match && last.count >= count) {
      return last;
    }
    const rooms = directory.offers?.(match, count, kind.name) ?? directory.list();
    return (this.#offers = { ...wanted, upTo: this.#arrivals, rooms });
  }

  #withPromised(listed: RemoteRoom[]): RemoteRoom[] {
    const rooms = new Map(listed.map((room) => [room.name, room]));
    for (const [name, promised] of this.#promised) {
      const room = rooms.get(name) ?? promised;
      if (promised.untilMs < this.#clock.now()) this.#promised.delete(name);
      else rooms.set(name, { ...room, players: Math.max(room.players, promised.players) });
    }
    return [...rooms.values()];
  }
}
