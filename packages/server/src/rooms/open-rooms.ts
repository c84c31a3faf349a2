import { RaskError } from "@rask/connection";
import { answerTo } from "../directory/answer.ts";
import { OwnRecords } from "../directory/own-records.ts";
import type { DirectoryHost, RoomDirectory, RoomRecord } from "../directory/room-directory.ts";
import type { Limits } from "../limits.ts";
import { overLimit } from "../meter/tariff.ts";
import { LiveRoom } from "./live-room.ts";
import { isGeneratedName } from "./room-names.ts";
import type { RoomParts } from "./room-parts.ts";
import type { RoomPlan } from "./room-plan.ts";
import type { RoomSaver } from "./room-saver.ts";
import { RoomTickers } from "./room-tickers.ts";
import type { Room } from "./room.ts";

export interface OpenRoomsParts {
  readonly room: RoomParts;
  readonly limits: Limits;
  readonly directory: RoomDirectory;
  readonly afterTick: () => void;
}

/** What a store adds to the life of rooms. */
export interface RoomKeeper {
  /** Opens the room if it has a save. */
  wake(name: string): Promise<LiveRoom | undefined>;
  saverOf(room: LiveRoom, plan: RoomPlan): RoomSaver;
  /** Another server has the room now. */
  lose(room: LiveRoom): void;
}

export const shuttingDown = (): RaskError =>
  new RaskError("SHUTDOWN", "The server is shutting down.");

/** The rooms of this server. It opens and ticks them, and keeps the directory up to date. */
export class OpenRooms {
  /** With those that are loading. */
  readonly byName: Map<string, LiveRoom> = new Map();
  /** Those that have loaded, as game code sees them. */
  readonly faces: Map<string, Room> = new Map();
  draining: boolean = false;
  keeper: RoomKeeper | undefined;
  readonly #parts: OpenRoomsParts;
  readonly #records: OwnRecords;
  readonly #tickers: RoomTickers;
  /** Rooms that a search for any seat has opened, which others may wait for while they load. */
  readonly #forAnyone: WeakSet<LiveRoom> = new WeakSet();
  /** Closed rooms whose listeners or saves may be writing what the next room of that name will read. */
  readonly #saving: Map<string, Promise<void>> = new Map();
  readonly #whenEmpty: (() => void)[] = [];

  constructor(parts: OpenRoomsParts) {
    const { clock, counters, reporter } = parts.room;
    this.#parts = parts;
    this.#records = new OwnRecords(parts.directory, reporter);
    this.#tickers = new RoomTickers(clock, counters, parts.afterTick);
  }

  register(answer: DirectoryHost["answer"]): Promise<void> {
    return this.#parts.directory.open({
      rooms: () => this.#records.all(),
      displaced: (name) => this.#displace(name),
      answer,
      error: (err) => this.#parts.room.reporter.logger.warn({ err }, "The room directory failed."),
    });
  }

  /** The server that has or gets this room, unless it is this one. Then `open` or `release` follows. */
  async claim(name: string): Promise<string | undefined> {
    const { url } = await answerTo(this.#parts.directory.claim(name)).catch((error: unknown) => {
      throw this.draining ? shuttingDown() : error;
    });
    return url;
  }

  /**
   * The server that has this room, unless it is this one, where a saved room is woken. A caller that
   * `opens` gets the name of a room that does not exist, as with `claim`. One that `waits` hears why a
   * woken room failed to load, and so does not take it for a room that never was.
   */
  async locate(name: string, opens: boolean, waits: boolean = true): Promise<string | undefined> {
    const { keeper } = this;
    if (this.byName.has(name)) return undefined;
    if (!keeper) {
      return opens ? this.claim(name) : (await answerTo(this.#parts.directory.find(name)))?.url;
    }
    await this.saved(name);
    const url = await this.claim(name);
    if (url !== undefined) return url;
    try {
      const woken = await keeper.wake(name);
      if (waits) await woken?.setup.whenDone();
    } catch (error) {
      this.release(name);
      throw error;
    }
    if (!opens) this.release(name);
    return undefined;
  }

  /** Gives up a name, unless a room here still needs it. */
  release(name: string): void {
    if (!this.byName.has(name) && !this.#saving.has(name)) this.#records.release(name);
  }

  /** `first` puts whoever wants the room at its door, before any game code runs. */
  open<Result>(plan: RoomPlan, first: (room: LiveRoom) => Result): Result {
    const { name, metadata, options, isCreated } = plan;
    const refusal = this.draining ? shuttingDown() : this.#makeSpace();
    if (refusal) {
      this.release(name);
      throw refusal;
    }
    const room = new LiveRoom(this.#parts.room, plan, () => this.#sync(room));
    room.saver = this.keeper?.saverOf(room, plan);
    this.byName.set(name, room);
    if (!isCreated && isGeneratedName(name)) this.#forAnyone.add(room);
    const result = first(room);
    if (room.ending) return result;
    room.setup.run({ name, metadata, options }, this.#saving.get(name), () => {
      this.faces.set(name, room.face);
      this.#tickers.add(room);
      this.#parts.room.reporter.logger.debug({ room: name }, "A room opened.");
    });
    if (room.isOpen) this.#sync(room);
    return result;
  }

  /** Nobody is offered a room that is about to be closed or that may turn out hidden. */
  recordOf(room: LiveRoom): RoomRecord {
    const isOffered = !this.draining && (room.setup.isDone || this.#forAnyone.has(room));
    return isOffered ? room.record : { ...room.record, hidden: true };
  }

  stopOpening(): void {
    if (this.draining) return;
    this.draining = true;
    this.#records.drain();
    for (const room of this.byName.values()) if (room.isOpen) this.#sync(room);
  }

  /** Takes no new rooms, and resolves when the last one has closed, at the latest in `graceMs`. */
  drain(graceMs: number): Promise<void> {
    const endAll = (): void => this.byName.forEach((room) => room.end(shuttingDown()));
    this.stopOpening();
    if (graceMs === 0) endAll();
    for (const room of this.byName.values()) {
      room.vacancy.hurry();
      room.changed();
    }
    if (this.byName.size === 0) return Promise.resolve();
    const cancel = this.#parts.room.clock.schedule(graceMs, endAll);
    return new Promise((resolve) => this.#whenEmpty.push(cancel, resolve));
  }

  /** Until then, the names of closed rooms must not go to another server. */
  async saved(name?: string): Promise<void> {
    await (name === undefined ? Promise.all(this.#saving.values()) : this.#saving.get(name));
  }

  /** Empty rooms that clients leave behind must not keep other players from theirs. */
  #makeSpace(): RaskError | undefined {
    const { limits } = this.#parts;
    if (this.byName.size < limits.maxRooms) return undefined;
    const first = [...this.byName.values()].reduce((one, other) =>
      other.vacancy.closesAt < one.vacancy.closesAt ? other : one,
    );
    if (first.vacancy.closesAt < Infinity) first.close();
    if (this.byName.size < limits.maxRooms) return undefined;
    return overLimit("SERVER_FULL", "The server is at", limits, "maxRooms");
  }

  #displace(name: string): void {
    const room = this.byName.get(name);
    if (room && this.keeper) this.keeper.lose(room);
    else room?.close("Another server has taken over the room.");
    if (this.#saving.has(name)) this.#records.release(name);
  }

  #sync(room: LiveRoom): void {
    const { name, ofKind, setup, restored, saver } = room;
    if (room.isOpen) {
      // Without this, a slow `loadRoom` would outlast the claim.
      if (setup.isDone || ofKind.loadRoom || restored) this.#records.publish(this.recordOf(room));
      return;
    }
    this.byName.delete(name);
    this.#tickers.remove(room);
    if ((this.faces.delete(name) && ofKind.loadRoom) || saver) this.#keepName(room);
    this.release(name);
    this.#parts.room.reporter.logger.debug({ room: name }, "A room closed.");
    if (this.byName.size > 0) return;
    for (const done of this.#whenEmpty.splice(0)) done();
  }

  #keepName({ name, face, record, saver, isSuspended }: LiveRoom): void {
    const finished = isSuspended
      ? saver!.finish()
      : this.#parts.room.lastListeners.endedIn(face).then(() => saver?.finish());
    const saved = finished.then(() => {
      if (this.#saving.get(name) !== saved) return;
      this.#saving.delete(name);
      this.release(name);
    });
    this.#saving.set(name, saved);
    this.#records.publish({ ...record, hidden: true });
  }
}
