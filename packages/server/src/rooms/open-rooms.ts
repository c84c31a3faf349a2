import { RaskError, type RoomMetadata } from "@rask/connection";
import { guarded } from "@rask/connection/internal-server";
import type { RoomDirectory, RoomRecord } from "../directory/room-directory.ts";
import { LiveRoom } from "./live-room.ts";
import type { RoomParts } from "./room-parts.ts";
import type { Room } from "./room.ts";
import { Ticker } from "./ticker.ts";

export interface OpenRoomsParts {
  readonly room: RoomParts;
  readonly directory: RoomDirectory;
  readonly onRoom: ((room: Room) => unknown) | undefined;
  readonly afterTick: () => void;
}

export const shuttingDown = (): RaskError =>
  new RaskError("SHUTDOWN", "The server is shutting down.");

/** The rooms that run on this server. It ticks them, and keeps the directory up to date. */
export class OpenRooms {
  readonly byName: Map<string, LiveRoom> = new Map();
  /** The same rooms, as game code sees them. */
  readonly faces: Map<string, Room> = new Map();
  draining: boolean = false;
  readonly #parts: OpenRoomsParts;
  readonly #ticker: Ticker;
  readonly #whenEmpty: (() => void)[] = [];

  constructor(parts: OpenRoomsParts) {
    const { settings, clock, counters } = parts.room;
    this.#parts = parts;
    this.#ticker = new Ticker(settings, clock, counters, {
      step: () => this.byName.forEach((room) => room.step()),
      send: (withData) => {
        for (const room of this.byName.values()) room.send(withData);
        parts.afterTick();
      },
    });
  }

  register(): Promise<void> {
    return this.#parts.directory.open({
      rooms: () => [...this.byName.values()].map((room) => this.#recordOf(room)),
      displaced: (name) => this.byName.get(name)?.close("Another server has taken over the room."),
      error: (err) => this.#parts.room.reporter.logger.warn({ err }, "The room directory failed."),
    });
  }

  /** Throws the reason if `onRoom` closes the room. */
  open(name: string, metadata: RoomMetadata = {}): LiveRoom {
    const { room: parts, onRoom } = this.#parts;
    const room = new LiveRoom(parts, name, Object.freeze(metadata), () => this.#sync(room));
    this.byName.set(name, room);
    this.faces.set(name, room.face);
    this.#ticker.start();
    parts.reporter.logger.debug({ room: name }, "A room opened.");
    if (onRoom) guarded(room.report, onRoom, room.face);
    if (room.ending) throw room.ending;
    return room;
  }

  /** Takes no new rooms, and resolves when the last one has closed, at the latest in `graceMs`. */
  drain(graceMs: number): Promise<void> {
    if (!this.draining) {
      this.draining = true;
      this.#tell((directory) => directory.drain());
      for (const room of this.byName.values()) this.#sync(room);
    }
    const endAll = (): void => this.byName.forEach((room) => room.end(shuttingDown()));
    if (graceMs === 0) endAll();
    if (this.byName.size === 0) return Promise.resolve();
    const cancel = this.#parts.room.clock.schedule(graceMs, endAll);
    return new Promise((resolve) => this.#whenEmpty.push(cancel, resolve));
  }

  #sync(room: LiveRoom): void {
    // A room is published from its first player on, so its settings are never seen half made.
    if (room.isOpen) {
      if (room.seats.size > 0) this.#tell((directory) => directory.publish(this.#recordOf(room)));
      return;
    }
    this.byName.delete(room.name);
    this.faces.delete(room.name);
    this.#tell((directory) => directory.release(room.name));
    this.#parts.room.reporter.logger.debug({ room: room.name }, "A room closed.");
    if (this.byName.size > 0) return;
    this.#ticker.stop();
    for (const done of this.#whenEmpty.splice(0)) done();
  }

  /** These calls must not fail. One that does would leave a join or a close half done. */
  #tell(call: (directory: RoomDirectory) => void): void {
    const { room, directory } = this.#parts;
    guarded((error) => room.reporter.error(error, "The room directory threw."), call, directory);
  }

  /** Nobody is offered a room that is about to be closed. Its name still leads to it. */
  #recordOf({ record }: LiveRoom): RoomRecord {
    return this.draining ? { ...record, hidden: true } : record;
  }
}
