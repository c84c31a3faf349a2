import { RaskError } from "@rask/connection";
import type { Meter } from "../meter/meter.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import { type RoomKeeper, shuttingDown } from "../rooms/open-rooms.ts";
import type { RoomPlan } from "../rooms/room-plan.ts";
import type { Settings } from "../settings.ts";
import type { Counters } from "../stats.ts";
import type { RoomStore } from "../stores/room-store.ts";
import { HandOver, type HandOverParts } from "./hand-over.ts";
import { planOf, restore } from "./restore.ts";
import { decodeSave } from "./save-format.ts";
import { StoreCalls, unavailable } from "./store-calls.ts";
import { type SaverParts, StoreSaver } from "./store-saver.ts";

export interface SavedRoomsParts extends Omit<HandOverParts, "limits"> {
  readonly store: RoomStore;
  readonly settings: Settings;
  readonly counters: Counters;
  readonly meter: Meter;
}

/** Joins a server's rooms to its store. */
export class SavedRooms implements RoomKeeper {
  readonly handOver: HandOver;
  readonly #parts: SavedRoomsParts;
  readonly #saverParts: SaverParts;
  readonly #waking: Map<string, Promise<LiveRoom | undefined>> = new Map();

  constructor(parts: SavedRoomsParts) {
    const { store, clock, reporter, counters, settings } = parts;
    this.handOver = new HandOver({ ...parts, limits: settings.limits });
    this.#parts = parts;
    this.#saverParts = {
      calls: new StoreCalls(store, clock, settings.limits.storeMs),
      clock,
      reporter,
      counters,
      isOutOfTime: () => this.handOver.isOutOfTime,
      lost: (room) => this.lose(room),
    };
  }

  saverOf(room: LiveRoom, plan: RoomPlan): StoreSaver {
    return new StoreSaver(room, plan, this.#saverParts);
  }

  wake(name: string): Promise<LiveRoom | undefined> {
    const waking =
      this.#waking.get(name) ?? this.#wake(name).finally(() => this.#waking.delete(name));
    this.#waking.set(name, waking);
    return waking;
  }

  lose(room: LiveRoom): void {
    void this.handOver.giveUp(room, new RaskError("SHUTDOWN", "Another server has the room now."));
  }

  async #wake(name: string): Promise<LiveRoom | undefined> {
    const { rooms, reporter, isCluster } = this.#parts;
    const { calls } = this.#saverParts;
    await rooms.saved(name);
    if (rooms.byName.has(name)) return undefined;
    if (rooms.draining) throw shuttingDown();
    const save = await calls
      .run(name, (store) => store.take(name, isCluster))
      .catch((error: unknown) => {
        reporter.error(error, "A save was not read.");
        throw error;
      });
    if (save === false) throw unavailable("has the room on lease to another server");
    if (!save) return undefined;
    try {
      return this.#open(name, save);
    } catch (error) {
      await calls.run(name, (store) => store.release(name)).catch(() => {});
      throw error;
    }
  }

  #open(name: string, bytes: Uint8Array): LiveRoom {
    const { rooms, settings, meter, reporter, counters } = this.#parts;
    const warn = (message: string): void => reporter.warnOnce(message);
    const readable = <Result>(read: () => Result): Result => {
      try {
        return read();
      } catch (cause) {
        const why = `The save of ${JSON.stringify(name)} cannot be restored. ${(cause as Error)?.message}`;
        reporter.error(new RaskError("BAD_SAVE", why, { cause }), "A room was not restored.");
        throw new RaskError(
          "BAD_SAVE",
          "The room's save cannot be restored. The server's log says why.",
        );
      }
    };
    const save = readable(() => ({ ...decodeSave(bytes), name }));
    const plan = readable(() => planOf(save, settings.kinds));
    return rooms.open(plan, (room) => {
      try {
        readable(() => restore(room, save, { meter, warn }));
      } catch (error) {
        room.end(error as RaskError);
        throw error;
      }
      counters.restores++;
      return room;
    });
  }
}
