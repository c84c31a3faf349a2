import type { Extension, Wire } from "@rask/connection/internal-server";
import type { RoomRecord } from "../directory/room-directory.ts";
import { isListed, MAX_LISTED_ROOMS, packRooms, type RoomFilter } from "./listings.ts";

type Rooms = ReadonlyMap<string, RoomRecord>;

/** The list that all watchers with one filter see, so that each change is encoded once for them. */
export class RoomFeed {
  readonly #wire: Wire;
  readonly #silenceMs: number;
  readonly #filter: RoomFilter;
  readonly #shown: Map<string, RoomRecord> = new Map();

  constructor(wire: Wire, silenceMs: number, filter: RoomFilter, all: Rooms) {
    this.#wire = wire;
    this.#silenceMs = silenceMs;
    this.#filter = filter;
    this.#fill(all.values());
  }

  whole(): Extension {
    return this.#pack([...this.#shown.values()], []);
  }

  /** `names` are those of the rooms that have opened, changed or closed. */
  changes(all: Rooms, names: readonly string[]): Extension | undefined {
    const shown = this.#shown;
    const wasCut = shown.size === MAX_LISTED_ROOMS;
    const changed: RoomRecord[] = [];
    const removed: string[] = [];
    for (const name of names) {
      if (!shown.has(name)) continue;
      const room = all.get(name);
      if (room && isListed(room, this.#filter)) {
        shown.set(name, room);
        changed.push(room);
      } else if (shown.delete(name)) removed.push(name);
    }
    changed.push(
      ...this.#fill(wasCut ? all.values() : names.flatMap((name) => all.get(name) ?? [])),
    );
    return changed.length + removed.length > 0 ? this.#pack(changed, removed) : undefined;
  }

  heartbeat(): Extension {
    return this.#pack([], []);
  }

  /** Returns the rooms that it has added. */
  #fill(rooms: Iterable<RoomRecord>): RoomRecord[] {
    const added: RoomRecord[] = [];
    for (const room of rooms) {
      if (this.#shown.size === MAX_LISTED_ROOMS) break;
      if (this.#shown.has(room.name) || !isListed(room, this.#filter)) continue;
      this.#shown.set(room.name, room);
      added.push(room);
    }
    return added;
  }

  #pack(rooms: readonly RoomRecord[], removed: string[]): Extension {
    return packRooms(this.#wire, rooms, { silenceMs: this.#silenceMs, removed });
  }
}
