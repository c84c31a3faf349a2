import { type FSWatcher, statSync, watch } from "node:fs";
import { basename } from "node:path";

interface Watched {
  readonly watcher: FSWatcher;
  /** Tells the folder from a later one at the same path, which the watcher does not see. */
  identity: string | undefined;
}

/**
 * One watcher for each folder, since Node 20's recursive watch on Linux follows files and not their
 * names. Each stays open for as long as its folder stands: on macOS, opening or closing one
 * restarts all of them, and what is saved in that moment is never reported.
 */
export class FolderWatchers {
  readonly #changed: () => void;
  readonly #open = new Map<string, Watched>();
  #needed = new Set<string>();
  #restarted = false;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  /** Throws what the system does. With `only`, no other entry of the folder counts. */
  need(path: string, only?: string): void {
    if (this.#needed.has(path)) return;
    this.#needed.add(path);
    const { dev, ino, birthtimeMs } = statSync(path);
    const identity = `${dev} ${ino} ${birthtimeMs}`;
    if (this.#open.get(path)?.identity === identity) return;
    this.#close(path);
    const watcher = watch(path, (event, name) => {
      // Linux reports a folder's own end by its name, and may give its inode to the next one.
      if (event === "rename" && name === basename(path)) watched.identity = undefined;
      if (only === undefined || name === only) this.#changed();
    });
    const watched: Watched = { watcher, identity };
    watcher.on("error", () => {
      watched.identity = undefined;
      this.#changed();
    });
    this.#open.set(path, watched);
    this.#restarted = true;
  }

  /** Closes those not needed since the last call. Returns whether a save may have gone unseen. */
  settle(): boolean {
    for (const path of this.#open.keys()) if (!this.#needed.has(path)) this.#close(path);
    const restarted = this.#restarted;
    this.#needed = new Set();
    this.#restarted = false;
    return restarted;
  }

  close(): void {
    for (const path of this.#open.keys()) this.#close(path);
  }

  #close(path: string): void {
    this.#open.get(path)?.watcher.close();
    if (this.#open.delete(path)) this.#restarted = true;
  }
}
