import { setTimeout } from "node:timers/promises";
import type { VirtualClock } from "@rask/netsim";
import type { KindOptions, Room, ServerOptions } from "@rask/server";

/** A promise that takes longer is taken to wait for the virtual clock, or for nothing. */
const PATIENCE_MS = 500;

/** Holds the clock while a result that may need real time, such as a token's check, is worked out. */
function inRealTime<Result>(clock: VirtualClock, result: Result): Result {
  if (!(result instanceof Promise)) return result;
  const stop = new AbortController();
  const patience = setTimeout(PATIENCE_MS, undefined, { signal: stop.signal });
  clock.waitFor(Promise.race([result, patience]).finally(() => stop.abort()));
  return result;
}

/** The same options, with each hook that the server awaits holding the clock. */
export function withRealTimeHooks(clock: VirtualClock, options: ServerOptions): ServerOptions {
  const { authenticate, kinds, game, loadRoom, onRoom } = options;
  const hasOwnKind = !kinds || game || loadRoom || onRoom;
  return {
    ...options,
    ...(hasOwnKind && hooksOf(clock, options)),
    authenticate:
      authenticate && ((request) => inRealTime(clock, authenticate.call(options, request))),
    kinds:
      kinds &&
      Object.fromEntries(
        Object.entries(kinds).map(([name, kind]) => [name, { ...kind, ...hooksOf(clock, kind) }]),
      ),
  };
}

function hooksOf(clock: VirtualClock, kind: KindOptions): KindOptions {
  const { loadRoom, onRoom } = kind;
  return {
    loadRoom: loadRoom && ((request) => inRealTime(clock, loadRoom.call(kind, request))),
    onRoom(room, loaded) {
      holdClockIn(clock, room);
      return onRoom?.call(kind, room, loaded);
    },
  };
}

/** Games query a database in these. A virtual `shutdownMs` or `handshakeMs` would be over at once. */
function holdClockIn(clock: VirtualClock, room: Room): void {
  const { on, checkJoin } = room;
  room.on = (name, listener) =>
    name === "leave" || name === "spectatorLeave" || name === "close"
      ? on(name, (...args) => inRealTime(clock, listener(...args)))
      : on(name, listener);
  room.checkJoin = (check) => checkJoin((request) => inRealTime(clock, check(request)));
}
