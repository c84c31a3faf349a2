import { AsyncLocalStorage } from "node:async_hooks";
import { whenDone } from "../when-done.ts";

/** A value that stays with some work across its awaits, until that work is done. */
export class AsyncScope<Value> {
  readonly #storage: AsyncLocalStorage<{ value: Value | undefined }> = new AsyncLocalStorage();
  #running: number = 0;

  get current(): Value | undefined {
    return this.#storage.getStore()?.value;
  }

  /** If `work` returns anything that can be awaited, this returns a promise. */
  run(value: Value, work: () => unknown): unknown {
    const store: { value: Value | undefined } = { value };
    const end = (): void => {
      // What the work has started, such as a timer, is no longer part of it.
      store.value = undefined;
      // While a storage is on, it slows every promise of the process and is never freed.
      if (--this.#running === 0) this.#storage.disable();
    };
    this.#running++;
    return whenDone(() => this.#storage.run(store, work), end);
  }
}
