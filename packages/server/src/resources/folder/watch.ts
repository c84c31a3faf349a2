import { basename, dirname } from "node:path";
import { refusal, type ResourceError } from "../resource-error.ts";
import { FolderWatchers } from "./folder-watchers.ts";
import type { FolderReading } from "./reading.ts";

/** A save is many events. The folder is read once they pause, or at the latest after the second. */
const QUIET_MS = 80;
const LONGEST_WAIT_MS = 1000;
/** A file that is gone or broken may be in the middle of a save, so it gets a second look. */
const SECOND_LOOK_MS = 250;
/** For a folder that is missing or that the system will not watch. */
const POLL_MS = 1000;

export interface WatchHost {
  current(): FolderReading | undefined;
  read(onFolder: (path: string) => void): Promise<FolderReading>;
  /** Returns what it could not take. */
  apply(reading: FolderReading): ResourceError[];
  report(error: Error): void;
}

/**
 * Events only say when to read the folder again, so it does not matter how an editor saves, nor
 * which events a system merges. Each reading says which folders to watch.
 */
export class FolderWatch {
  readonly #folder: string;
  readonly #host: WatchHost;
  readonly #watchers = new FolderWatchers(() => this.#changed());
  #reported = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #changedAtMs: number | undefined;
  #busy = false;
  #doubted = false;
  #stopped = false;

  constructor(folder: string, host: WatchHost) {
    this.#folder = folder;
    this.#host = host;
    this.#readIn(0);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#watchers.close();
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
    const errors: Error[] = [];
    const earlier = this.#host.current();
    let reading: FolderReading | undefined;
    try {
      this.#watchOwnName();
      reading = await this.#host.read((path) => this.#watch(path, errors));
    } catch (error) {
      errors.push(error as Error);
    }
    const mayHaveMissed = this.#watchers.settle();
    this.#busy = false;
    if (this.#stopped) return;

    const mustPoll = errors.length > 0;
    errors.push(...(reading?.refusals ?? []));
    const lost =
      reading && [...(earlier?.entries.keys() ?? [])].some((n) => !reading.entries.has(n));
    const worse = lost || errors.some((error) => !this.#reported.has(error.message));
    this.#doubted = worse && !this.#doubted;
    if (this.#doubted) return this.#readIn(SECOND_LOOK_MS);

    if (this.#changedAtMs !== undefined || mayHaveMissed) this.#readIn(QUIET_MS);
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
    if (this.#stopped) return;
    try {
      this.#watchers.need(path);
    } catch (error) {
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
    const path = this.#folder;
    if (dirname(path) === path) return;
    try {
      this.#watchers.need(dirname(path), basename(path));
    } catch {
      // The folder above need not be readable, and changes inside are still seen.
    }
  }
}
