import type { Clock } from "./clock.ts";

interface Runtime<Handle> {
  readonly performance: { now(): number };
  setTimeout(callback: () => void, delayMs: number): Handle;
  clearTimeout(handle: NoInfer<Handle>): void;
}

/** A clock for links in a running game: `realClock(globalThis)`. */
export function realClock<Handle>(runtime: Runtime<Handle>): Clock {
  return {
    now: () => runtime.performance.now(),
    schedule(delayMs, callback) {
      if (delayMs > 0) {
        const handle = runtime.setTimeout(callback, Math.ceil(delayMs));
        return () => runtime.clearTimeout(handle);
      }
      // A timer would add delay that nobody asked for, and a second of it in a hidden tab.
      let isCancelled = false;
      void Promise.resolve().then(() => isCancelled || callback());
      return () => void (isCancelled = true);
    },
  };
}
