import type { RoomMetadata } from "@rask/connection";
import type { Kind } from "../kinds.ts";
import { checkInteger } from "../limits.ts";
import { checkMetadata } from "./metadata.ts";
import type { Setting } from "./public-members.ts";
import type { Room } from "./room.ts";

export type SettingValues = Pick<Room, Setting>;

/** What game code can assign to a room, checked. */
export class RoomSettings implements SettingValues {
  readonly #values: SettingValues;
  readonly #changed: () => void;

  constructor(kind: Kind, first: Pick<SettingValues, "metadata" | "hidden">, changed: () => void) {
    const { roomCapacity: capacity, spectatorCapacity } = kind;
    this.#values = {
      ...first,
      capacity,
      spectatorCapacity,
      keepAliveMs: 0,
      locked: false,
      persistent: false,
    };
    this.#changed = changed;
  }

  get metadata(): RoomMetadata {
    return this.#values.metadata;
  }

  set metadata(metadata: RoomMetadata) {
    this.#set({ metadata: checkMetadata(metadata) });
  }

  get capacity(): number {
    return this.#values.capacity;
  }

  set capacity(capacity: number) {
    this.#set({ capacity: checkInteger("capacity", capacity, 1) });
  }

  get spectatorCapacity(): number {
    return this.#values.spectatorCapacity;
  }

  set spectatorCapacity(capacity: number) {
    this.#set({ spectatorCapacity: checkInteger("spectatorCapacity", capacity, 0) });
  }

  get keepAliveMs(): number {
    return this.#values.keepAliveMs;
  }

  set keepAliveMs(ms: number) {
    this.#set({ keepAliveMs: ms === Infinity ? ms : checkInteger("keepAliveMs", ms, 0) });
  }

  get locked(): boolean {
    return this.#values.locked;
  }

  set locked(locked: boolean) {
    this.#set({ locked: !!locked });
  }

  get hidden(): boolean {
    return this.#values.hidden;
  }

  set hidden(hidden: boolean) {
    this.#set({ hidden: !!hidden });
  }

  get persistent(): boolean {
    return this.#values.persistent;
  }

  set persistent(persistent: boolean) {
    this.#set({ persistent: !!persistent });
  }

  all(): SettingValues {
    return { ...this.#values };
  }

  #set(values: Partial<SettingValues>): void {
    Object.assign(this.#values, values);
    this.#changed();
  }
}
