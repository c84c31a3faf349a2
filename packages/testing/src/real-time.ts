import { setTimeout } from "node:timers/promises";
import type { VirtualClock } from "@rask/netsim";
import type { Room } from "@rask/server";

/** A promise that takes longer is taken to wait for the virtual clock, or for nothing. */
const PATIENCE_MS = 500;

/** Holds the clock while a result that may need real time, such as a token's check, is worked out. */
export function inRealTime<Result>(clock: VirtualClock, result: Result): Result {
  if (!(result instanceof Promise)) return result;
  const stop = new AbortController();
  const patience = setTimeout(PATIENCE_MS, undefined, { signal: stop.signal });
  clock.waitFor(Promise.race([result, patience]).finally(() => stop.abort()));
  return result;
}

/** Games save in `leave` and `close` listeners. A virtual `shutdownMs` would be over at once. */
export function waitForLastListeners(clock: VirtualClock, room: Room): void {
  const { on } = room;
  room.on = (name, listener) =>
    name === "leave" || name === "close"
      ? on(name, (...args) => inRealTime(clock, listener(...args)))
      : on(name, listener);
}
