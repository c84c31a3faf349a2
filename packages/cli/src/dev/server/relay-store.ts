import type { RoomStore } from "@rask/server";
import type { Saves } from "../messages.ts";

export type SaveListener = (room: string, save: Uint8Array | undefined) => Promise<unknown>;

/** Keeps saves in memory, and passes each to `rask dev`. One version plays at a time, so it has no leases. */
export class RelayStore implements RoomStore {
  readonly #saved: SaveListener;
  #saves: Saves = new Map();

  constructor(saved: SaveListener) {
    this.#saved = saved;
  }

  fill(saves: Saves): void {
    this.#saves = new Map(saves);
  }

  async take(name: string): Promise<Uint8Array | undefined> {
    return this.#saves.get(name);
  }

  async write(name: string, save: Uint8Array): Promise<boolean> {
    this.#saves.set(name, save);
    await this.#saved(name, save);
    return true;
  }

  async remove(name: string): Promise<void> {
    this.#saves.delete(name);
    await this.#saved(name, undefined);
  }

  async open(): Promise<void> {}
  async release(): Promise<void> {}
  async close(): Promise<void> {}
}
