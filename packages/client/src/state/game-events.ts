import { Emitter } from "@rask/connection/internal-client";
import type { Fields } from "@rask/replication/internal-client";
import { Alarm } from "../net/alarm.ts";
import type { Settings } from "../net/settings.ts";

/** How long after its first load a page has to add its listeners. */
const KEEP_MS = 5000;
/** For each name, so that an event which the page ignores crowds out no other. */
const MAX_KEPT_BYTES = 2 ** 20;
/** What a small event counts as, since it costs more than its bytes. */
const MIN_EVENT_BYTES = 1024;

/** Hands the game's events to their listeners, and keeps the early ones for the first listener. */
export class GameEvents {
  readonly #settings: Settings;
  readonly #emitter: Emitter<Record<string, [Fields]>>;
  readonly #alarm: Alarm;
  /** The names that have had a listener. To miss these later is the game's own choice. */
  readonly #known: Set<string> = new Set();
  readonly #keptBytes: Map<string, number> = new Map();
  /** In order of arrival. Undefined once the time for keeping is over. */
  #kept: [name: string, event: Fields][] | undefined = [];
  #hasNewListener: boolean = false;

  constructor(settings: Settings, report: (error: unknown) => void) {
    this.#settings = settings;
    this.#emitter = new Emitter(report);
    this.#alarm = new Alarm(settings.clock, () => this.stopKeeping(true));
  }

  on(name: string, listener: (event: Fields) => unknown): () => void {
    this.#known.add(name);
    this.#hasNewListener = true;
    // Once the caller is done, so that the listeners which it adds together hear all in order.
    queueMicrotask(() => this.#handOver());
    return this.#emitter.on(name, listener);
  }

  deliver(name: string, event: Fields, bytes: number): void {
    this.#handOver();
    if (this.#known.has(name)) return this.#emitter.emit(name, event);
    if (this.#settings.schema.unreliable.includes(name)) return;
    const keptBytes = this.#keptBytes.get(name) ?? 0;
    if (!this.#kept || keptBytes >= MAX_KEPT_BYTES) return this.#dropped(name);
    this.#keptBytes.set(name, keptBytes + Math.max(bytes, MIN_EVENT_BYTES));
    this.#kept.push([name, event]);
  }

  firstLoadEnded(): void {
    if (this.#kept) this.#alarm.by(this.#settings.clock.now() + KEEP_MS);
  }

  stopKeeping(warns: boolean): void {
    if (warns) for (const [name] of this.#kept ?? []) this.#dropped(name);
    this.#kept = undefined;
    this.#alarm.stop();
  }

  #handOver(): void {
    // A listener may add or remove others, so each search starts from the oldest event.
    while (this.#hasNewListener && this.#kept) {
      const at = this.#kept.findIndex(([name]) => this.#emitter.has(name));
      if (at < 0) this.#hasNewListener = false;
      else this.#emitter.emit(...this.#kept.splice(at, 1)[0]!);
    }
  }

  #dropped(name: string): void {
    this.#settings.warn(
      `The event "${name}" was dropped: it has no listener. Call onEvent sooner.`,
    );
  }
}
