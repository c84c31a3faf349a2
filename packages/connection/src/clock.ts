/** Where time comes from. `VirtualClock` of `@rask/netsim` is one. */
export interface Clock {
  /** Milliseconds, never going back. */
  now(): number;
  /** Returns a function that cancels the call. */
  schedule(delayMs: number, callback: () => void): () => void;
  /** Told of work that takes real time, such as hashing, so that a virtual clock can wait for it. */
  waitFor?(work: Promise<unknown>): void;
  /** Like `Math.random`, for delays and rooms' names, so that a simulation can be repeated. */
  random?(): number;
}

interface Timers<Handle> {
  readonly performance: { now(): number };
  setTimeout(callback: () => void, delayMs: number): Handle;
  clearTimeout(handle: NoInfer<Handle>): void;
}

/** The clock of a runtime, given its global object. */
export function clockOf<Handle>(timers: Timers<Handle>): Clock {
  const { performance: stopwatch } = timers;
  return {
    now: () => stopwatch.now(),
    schedule(delayMs, callback) {
      // Timers drop a delay's fraction, and treat one beyond 31 bits as none.
      const handle = timers.setTimeout(callback, Math.min(Math.ceil(delayMs), 2 ** 31 - 1));
      return () => timers.clearTimeout(handle);
    },
  };
}
