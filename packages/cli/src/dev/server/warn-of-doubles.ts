import type { KindOptions, Logger, Room, ServerOptions } from "@rask/server";

const ADVICE = "onRoom runs again after each reload. Set a room up under `if (!room.restored)`.";

/** The same options, with an `onRoom` that notices when it spawns a room's entities a second time. */
export function warningOfDoubles(options: ServerOptions, logger: Logger): ServerOptions {
  const watched = <Kind extends KindOptions>(kind: Kind): Kind => {
    if (typeof kind?.onRoom !== "function") return kind;
    return {
      ...kind,
      onRoom(room: Room, loaded: unknown) {
        const before = entityCountOf(room);
        const result = kind.onRoom!(room, loaded);
        const spawned = entityCountOf(room) - before;
        if (room.restored && before > 0 && spawned > 0) logger.warn({ spawned }, ADVICE);
        return result;
      },
    };
  };
  const { kinds } = options;
  if (!kinds) return watched(options);
  const each = Object.entries(kinds).map(([name, kind]) => [name, watched(kind)] as const);
  return { ...watched(options), kinds: Object.fromEntries(each) };
}

function entityCountOf({ entities }: Room): number {
  return Object.values(entities).reduce((count, { size }) => count + size, 0);
}
