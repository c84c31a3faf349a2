import type { RoomListing } from "@rask/connection";

/** The rooms that a watcher knows. Each keeps its place, and its object until it changes. */
export class RoomList {
  readonly #rooms: Map<string, RoomListing> = new Map();
  readonly #changed: (rooms: RoomListing[]) => void;
  #isNew: boolean = true;

  constructor(changed: (rooms: RoomListing[]) => void) {
    this.#changed = changed;
  }

  replace(rooms: readonly RoomListing[]): void {
    this.update(rooms, [...this.#rooms.keys()]);
  }

  /** A name that is in both lists stays. */
  update(rooms: readonly RoomListing[], removed: readonly string[]): void {
    const known = this.#rooms;
    const present = new Set(rooms.map(({ name }) => name));
    let hasChanged = this.#isNew;
    this.#isNew = false;
    for (const name of removed) if (!present.has(name) && known.delete(name)) hasChanged = true;
    for (const room of rooms) {
      if (JSON.stringify(room) === JSON.stringify(known.get(room.name))) continue;
      known.set(room.name, room);
      hasChanged = true;
    }
    if (hasChanged) this.#changed([...known.values()]);
  }
}
