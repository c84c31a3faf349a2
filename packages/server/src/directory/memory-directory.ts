import type { RoomDirectory, RoomRecord } from "./room-directory.ts";

/** The directory of a server that stands alone: every room lives here. */
export function memoryDirectory(): RoomDirectory {
  const rooms = new Map<string, RoomRecord>();
  return {
    open: async () => {},
    claim: async () => ({}),
    find: async (name) => (rooms.has(name) ? {} : undefined),
    list: async () => [...rooms.values()],
    publish: (room) => void rooms.set(room.name, room),
    release: (name) => void rooms.delete(name),
    drain: () => {},
    close: async () => rooms.clear(),
  };
}
