import type { RoomStore } from "@rask/server";

interface Entry {
  readonly save: Uint8Array;
  readonly holder: RoomStore | undefined;
}

/** Saves that outlive a test's servers. Only one of those runs at a time, so a lease is always free. */
export class MemorySaves {
  readonly #entries = new Map<string, Entry>();

  newStore(): RoomStore {
    const entries = this.#entries;
    const holds = (name: string): boolean => entries.get(name)?.holder === store;
    const store: RoomStore = {
      open: async () => {},
      async take(name) {
        const save = entries.get(name)?.save;
        if (save) entries.set(name, { save, holder: store });
        return save;
      },
      write: async (name, save) =>
        (holds(name) || !entries.has(name)) && !!entries.set(name, { save, holder: store }),
      async release(name) {
        if (holds(name)) entries.set(name, { ...entries.get(name)!, holder: undefined });
      },
      remove: async (name) => void (holds(name) && entries.delete(name)),
      close: async () => {},
    };
    return store;
  }
}
