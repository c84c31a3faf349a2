import { type FSWatcher, watch } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../command-error.ts";
import { printError } from "../output.ts";

/** An editor saves in several steps, and perhaps several files. */
const QUIET_MS = 60;
const SOURCE = /\.([cm]?[jt]sx?|json)$/;

/** Watches files by their folders, since many editors save by replacing the file. */
export class SourceWatcher {
  /** While the rules do not load, what they lack may be a file that is not known yet. */
  heedsAllSources: boolean = false;
  readonly #saved: (file: string) => void;
  readonly #files: Set<string> = new Set();
  readonly #folders: Map<string, FSWatcher> = new Map();
  #timer: NodeJS.Timeout | undefined;
  #isClosed: boolean = false;

  constructor(saved: (file: string) => void) {
    this.#saved = saved;
  }

  /** It watches the folder anew, which a change of branch may have replaced. */
  add(file: string): void {
    if (this.#isClosed) return;
    const folder = dirname(file);
    const former = this.#folders.get(folder);
    this.#files.add(file);
    try {
      const watcher = watch(folder, (_, name) => this.#changed(join(folder, name ?? "")));
      this.#folders.set(
        folder,
        watcher.on("error", () => watcher.close()),
      );
      former?.close();
    } catch (error) {
      if (codeOf(error) !== "ENOENT") printError(`Cannot watch ${folder} (${codeOf(error)}).`);
    }
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (const watcher of this.#folders.values()) watcher.close();
  }

  #changed(file: string): void {
    if (!this.#files.has(file) && !(this.heedsAllSources && SOURCE.test(file))) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#saved, QUIET_MS, file);
  }
}
