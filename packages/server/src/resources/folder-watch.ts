import { type FSWatcher, watch } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { FolderReading } from "./folder-reading.ts";
import { refusal, type ResourceError } from "./resource-error.ts";
import type { ResourceLimits } from "./resource.ts";

/** A save is many events. The folder is read once they pause, or at the latest after the second. */
const QUIET_MS = 80;
const LONGEST_WAIT_MS = 1000;
/** A file that is gone or broken may be in the middle of a save, so it gets a second look. */
const SECOND_LOOK_MS = 250;
/** For a folder that is missing or that the system will not watch. */
const POLL_MS = 1000;

export interface WatchHost {
  current(): FolderReading | undefined;
  /** Returns what it could not take. */
  apply(reading: FolderReading): ResourceError[];
  report(error: Error): void;
}

/**
 * Events only say when to read the folder again, so it does not matter how an editor saves, nor
 * which events a system merges. Each reading watches the folders that it visits, afresh: a watch
 * dies with its folder, and Node 20's recursive watch on Linux follows files and not their names.
 */
export class FolderWatch {
  readonly #folder: string;
  readonly #limits: ResourceLimits;
  readonly #host: WatchHost;
  #watchers = new Map<string, FSWatcher | undefined>();
  #reported = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #changedAtMs: number | undefined;
  #busy = false;
  #doubted = false;
  #stopped = false;

  constructor(folder: string, limits: ResourceLimits, host: WatchHost) {
    this.#folder = folder;
    this.#limits = limits;
    this.#host = host;
    this.#readIn(0);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers.values()) watcher?.close();
  }

  #changed(): void {
    this.#changedAtMs ??= performance.now();
    if (this.#busy) return;
    this.#readIn(Math.min(QUIET_MS, this.#changedAtMs + LONGEST_WAIT_MS - performance.now()));
  }

  #readIn(delayMs: number): void {
    clearTimeout(this.#timer);
    if (!this.#stopped) this.#timer = setTimeout(() => void this.#read(), Math.max(delayMs, 0));
  }

  async #read(): Promise<void> {
    this.#busy = true;
    this.#changedAtMs = undefined;
    const stale = this.#watchers;
    this.#watchers = new Map();
    const errors: Error[] = [];
    const earlier = this.#host.current();
    let reading: FolderReading | undefined;
    try {
      this.#watchOwnName();
      const onFolder = (path: string): void => this.#watch(path, errors);
      reading = await FolderReading.of(this.#folder, this.#limits, { earlier, onFolder });
    } catch (error) {
      errors.push(error as Error);
    }
    for (const watcher of stale.values()) watcher?.close();
    this.#busy = false;
    if (this.#stopped) return;

    const mustPoll = errors.length > 0;
    errors.push(...(reading?.refusals ?? []));
    const lost =
      reading && [...(earlier?.entries.keys() ?? [])].some((n) => !reading.entries.has(n));
    const worse = lost || errors.some((error) => !this.#reported.has(error.message));
    this.#doubted = worse && !this.#doubted;
    if (this.#doubted) return this.#readIn(SECOND_LOOK_MS);

    if (this.#changedAtMs !== undefined) this.#readIn(QUIET_MS);
    else if (mustPoll) this.#readIn(POLL_MS);
    this.#take(reading, errors);
  }

  #take(reading: FolderReading | undefined, errors: Error[]): void {
    try {
      if (reading) errors.push(...this.#host.apply(reading));
    } catch (error) {
      errors.push(error as Error);
    }
    const known = this.#reported;
    this.#reported = new Set(errors.map((error) => error.message));
    for (const error of errors) {
      if (!known.has(error.message)) this.#host.report(error);
      known.add(error.message);
    }
  }

  #watch(path: string, errors: Error[]): void {
    if (this.#stopped || this.#watchers.has(path)) return;
    try {
      this.#open(path, path, () => this.#changed());
    } catch (error) {
      this.#watchers.set(path, undefined);
      const { code } = error as NodeJS.ErrnoException;
      const message = `the system will not watch it (${code}), so it is read once a second.`;
      // The reading itself reports a folder that is gone or closed to us.
      if (code !== "ENOENT" && code !== "EACCES") {
        errors.push(refusal(this.#folder, "WATCH_FAILED", message));
      }
    }
  }

  /** Notices the whole folder, or the link that leads to it, being replaced. */
  #watchOwnName(): void {
    const path = resolve(this.#folder);
    if (dirname(path) === path) return;
    try {
      this.#open("..", dirname(path), (name) => name === basename(path) && this.#changed());
    } catch {
      // The folder above need not be readable, and changes inside are still seen.
    }
  }

  #open(key: string, path: string, listener: (name: string | null) => void): void {
    const watcher = watch(path, (_event, name) => listener(name));
    watcher.on("error", () => this.#changed());
    this.#watchers.set(key, watcher);
  }
}
