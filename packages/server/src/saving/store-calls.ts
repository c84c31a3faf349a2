import { type Clock, RaskError } from "@rask/connection";
import type { RoomStore } from "../stores/room-store.ts";
import { startTimeout } from "../timeout.ts";

interface Line {
  last: Promise<unknown>;
  calls: number;
  /** The call under way has outlasted its time. */
  isStuck: boolean;
}

/** Calls a store against the clock, and for each name in order, so that no write overtakes another. */
export class StoreCalls {
  readonly #store: RoomStore;
  readonly #clock: Clock;
  readonly #storeMs: number;
  readonly #lines: Map<string, Line> = new Map();

  constructor(store: RoomStore, clock: Clock, storeMs: number) {
    this.#store = store;
    this.#clock = clock;
    this.#storeMs = storeMs;
  }

  /** It rejects with `STORE_UNAVAILABLE`, whose message is fit for clients. The call may still take effect. */
  run<Result>(name: string, call: (store: RoomStore) => Promise<Result>): Promise<Result> {
    const line = this.#lines.get(name) ?? { last: Promise.resolve(), calls: 0, isStuck: false };
    const tooSlow = (): RaskError =>
      unavailable(`did not answer within storeMs (${this.#storeMs})`);
    if (line.isStuck) return Promise.reject(tooSlow());
    this.#lines.set(name, line);
    line.calls++;
    return new Promise((resolve, reject) => {
      const cancel = startTimeout(this.#clock, this.#storeMs, () => {
        line.isStuck = true;
        reject(tooSlow());
      });
      line.last = line.last
        .then(() => call(this.#store))
        .then(resolve, (cause: unknown) => reject(unavailable("has failed", cause)))
        .finally(() => {
          cancel();
          line.isStuck = false;
          if (--line.calls === 0) this.#lines.delete(name);
        });
    });
  }
}

export function unavailable(problem: string, cause?: unknown): RaskError {
  return new RaskError("STORE_UNAVAILABLE", `The store of rooms ${problem}.`, { cause });
}
