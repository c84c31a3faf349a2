import type { RoomRecord } from "@rask/server";
import { writeName } from "./room-name.ts";
import type { Report } from "./script.ts";
import { SeatIndex } from "./seat-index.ts";

/** What Redis has not been told yet of this server's rooms: only the last word on each. */
export class RoomChanges {
  readonly index = new SeatIndex();
  readonly #unsent = new Map<string, RoomRecord | undefined>();
  /** The player count of every running room. */
  readonly #running = new Map<string, number>();

  get players(): number {
    let total = 0;
    for (const players of this.#running.values()) total += players;
    return total;
  }

  publish(room: RoomRecord): void {
    this.#unsent.set(room.name, room);
    this.#running.set(room.name, room.players);
    this.index.update(room.name, room);
  }

  release(name: string): void {
    this.#unsent.set(name, undefined);
    this.#running.delete(name);
    this.index.update(name);
  }

  /** Another server has the name. Returns whether the room was still running here. */
  displace(name: string): boolean {
    this.#unsent.delete(name);
    this.index.update(name);
    return this.#running.delete(name);
  }

  isReleasing(name: string): boolean {
    return this.#unsent.has(name) && !this.#running.has(name);
  }

  /** Makes these the running rooms, all of them unsent. */
  restart(rooms: RoomRecord[]): void {
    for (const name of this.#running.keys()) this.release(name);
    this.index.clear();
    for (const room of rooms) this.publish(room);
  }

  take(): Report["rooms"] {
    const changes = [...this.#unsent];
    this.#unsent.clear();
    return changes.map(([name, room]) => {
      if (!room) return [writeName(name)];
      const { kind, players, capacity, locked, hidden, metadata } = room;
      // The script reads records as text, in this order.
      const record: RoomRecord = { name, kind, players, capacity, locked, hidden, metadata };
      return [writeName(name), JSON.stringify(record)];
    });
  }
}
