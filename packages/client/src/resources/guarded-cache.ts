import type { Clock } from "@rask/connection";
import { Alarm } from "../net/alarm.ts";
import type { Bytes, ResourceCache } from "./resource.ts";

/** A cache that gives no answer at all for this long is treated as empty. */
const SILENCE_MS = 3000;

/** A cache that neither fails nor hangs. It copies, so that game code and it share no bytes. */
export class GuardedCache {
  readonly #cache: ResourceCache | false;
  readonly #clock: Clock;
  readonly #alarm: Alarm;
  readonly #waiting: Set<(answer?: unknown) => void> = new Set();

  constructor(cache: ResourceCache | false, clock: Clock) {
    this.#cache = cache;
    this.#clock = clock;
    this.#alarm = new Alarm(clock, () => [...this.#waiting].forEach((settle) => settle()));
  }

  async get(hash: string): Promise<Bytes | undefined> {
    const cached = await this.#ask((cache) => cache.get(hash));
    return cached instanceof Uint8Array ? new Uint8Array(cached) : undefined;
  }

  async set(hash: string, data: Bytes): Promise<void> {
    await this.#ask((cache) => cache.set(hash, data.slice()));
  }

  #ask(question: (cache: ResourceCache) => unknown): Promise<unknown> | undefined {
    const cache = this.#cache;
    if (!cache) return undefined;
    return new Promise((resolve) => {
      // Thousands of questions take a healthy cache a while, so each answer buys the others time.
      const settle = (answer?: unknown): void => {
        if (!this.#waiting.delete(settle)) return;
        this.#alarm.stop();
        if (this.#waiting.size > 0) this.#alarm.by(this.#clock.now() + SILENCE_MS);
        resolve(answer);
      };
      this.#waiting.add(settle);
      this.#alarm.by(this.#clock.now() + SILENCE_MS);
      void Promise.resolve(cache).then(question).then(settle, settle);
    });
  }
}
