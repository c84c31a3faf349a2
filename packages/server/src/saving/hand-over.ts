import { type Clock, RaskError } from "@rask/connection";
import type { Limits } from "../limits.ts";
import type { Reporter } from "../reporter.ts";
import type { LastListeners } from "../rooms/last-listeners.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import { type OpenRooms, shuttingDown } from "../rooms/open-rooms.ts";
import { sleep } from "../timeout.ts";
import type { StoreSaver } from "./store-saver.ts";

export interface HandOverParts {
  readonly limits: Limits;
  readonly clock: Clock;
  readonly reporter: Reporter;
  readonly rooms: OpenRooms;
  readonly lastListeners: LastListeners;
  /** Its directory then says which server has a room, and the store only keeps the others out. */
  readonly isCluster: boolean;
  /** Has the room's server restore it. */
  summon(name: string): Promise<unknown>;
}

/** More would make each room's players wait for the others' turns at the store and the next server. */
const ROOMS_AT_ONCE = 4;
/** A server with more rooms than this for each of those takes more at once, to be done in time. */
const ROOMS_IN_TURN = 250;
/** The clients of a room that has moved get this long to arrive, before the next room's are sent. */
const REST_MS = 250;
/** Of the time that a shutdown has, for all such rests. */
const RESTING_SHARE = 0.25;
const SETTLE_POLL_MS = 10;
const RETRY_MS = 500;

/** Passes the rooms of a server that shuts down to the store, and from there to other servers. */
export class HandOver {
  readonly #parts: HandOverParts;
  #deadline: number = Infinity;
  #done: Promise<void> | undefined;

  constructor(parts: HandOverParts) {
    this.#parts = parts;
  }

  get isOutOfTime(): boolean {
    return this.#parts.clock.now() >= this.#deadline;
  }

  /** Resolves when no room is left. A second call can bring the deadline forward. */
  run(graceMs: number): Promise<void> {
    const { clock, limits, rooms } = this.#parts;
    const timeMs = Math.max(graceMs, limits.shutdownMs + limits.storeMs);
    this.#deadline = Math.min(this.#deadline, clock.now() + timeMs);
    rooms.stopOpening();
    return (this.#done ??= this.#moveAll());
  }

  /** Leaves a room as it was last saved. Its clients look for it elsewhere. */
  async giveUp(room: LiveRoom, error: RaskError): Promise<void> {
    if (room.ending) return;
    saverOf(room).abandon();
    await this.#suspend(room, error);
  }

  async #moveAll(): Promise<void> {
    const { rooms, clock, isCluster } = this.#parts;
    const { size } = rooms.byName;
    const atOnce = Math.max(ROOMS_AT_ONCE, Math.ceil(size / ROOMS_IN_TURN));
    const restMs = (): number =>
      Math.min(REST_MS, ((this.#deadline - clock.now()) * RESTING_SHARE * atOnce) / size);
    const waiting = [...rooms.byName.values()].values();
    const aside: Promise<void>[] = [];
    const work = async (): Promise<void> => {
      for (const room of waiting) {
        const isReady = (await this.#saves(room)) && this.#isSettled(room);
        if (!isReady || !(await this.#move(room))) aside.push(this.#moveWhenReady(room));
        else if (isCluster && rooms.byName.size > 0) await sleep(clock, restMs());
      }
    };
    await Promise.all(Array.from({ length: atOnce }, work));
    await Promise.all(aside);
  }

  /** A room that waits for a request or for the store plays on, and holds up no other. */
  async #moveWhenReady(room: LiveRoom): Promise<void> {
    const { clock, limits, reporter } = this.#parts;
    while (!room.ending && !this.isOutOfTime) {
      if (await this.#saves(room)) {
        const startedAt = clock.now();
        const hasTime = (): boolean =>
          clock.now() < Math.min(startedAt + limits.shutdownMs, this.#deadline - limits.storeMs);
        room.isSettling = true;
        while (!room.ending && !this.#isSettled(room) && hasTime())
          await sleep(clock, SETTLE_POLL_MS);
        if (await this.#move(room)) return;
      }
      await sleep(clock, RETRY_MS);
    }
    if (room.ending) return;
    const error = new RaskError("SHUTDOWN_TIMEOUT", "The room is left as it was last saved.");
    reporter.error(error, "Gave up saving.", room.face);
    await this.giveUp(room, shuttingDown());
  }

  /** A room cannot play on after its last save has been tried, so an ordinary one goes first. */
  async #saves(room: LiveRoom): Promise<boolean> {
    if (!room.setup.isDone) room.end(shuttingDown());
    if (room.ending || this.isOutOfTime) return false;
    return room.save().then(
      () => true,
      () => false,
    );
  }

  /** False if what the room holds cannot be saved. */
  async #move(room: LiveRoom): Promise<boolean> {
    const error = shuttingDown();
    if (!room.ending) room.notices.suspend();
    for (const seat of [...room.seats.values()]) if (!room.ending) seat.settle(error);
    if (room.ending) return true;
    try {
      saverOf(room).freeze();
    } catch {
      return false;
    }
    await this.#suspend(room, error);
    return true;
  }

  async #suspend(room: LiveRoom, error: RaskError): Promise<void> {
    const { rooms, reporter } = this.#parts;
    const { name } = room;
    const farewell = room.suspend(error);
    await rooms.saved(name);
    const url = await rooms.claim(name).catch(() => undefined);
    farewell(url);
    reporter.logger.debug({ room: name, url }, "A room was suspended.");
    if (url === undefined) return rooms.release(name);
    // Its clients would wake it too, but it may have none just now.
    await this.#parts.summon(name).catch(() => {});
  }

  #isSettled({ door, seats, face }: LiveRoom): boolean {
    if (!door.isIdle || this.#parts.lastListeners.runIn(face)) return false;
    return [...seats.values()].every(({ answers }) => answers.running.size === 0);
  }
}

const saverOf = (room: LiveRoom): StoreSaver => room.saver as StoreSaver;
