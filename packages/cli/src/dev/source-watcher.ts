import { type Stats, unwatchFile, watchFile } from "node:fs";

const POLL_MS = 50;
/** An editor saves in several steps, and perhaps several files. */
const QUIET_MS = 30;

/** It polls, which unlike a system's events outlasts a replaced file or folder, and works on any mount. */
export class SourceWatcher {
  readonly #saved: (file: string) => void;
  readonly #files: Set<string> = new Set();
  #timer: NodeJS.Timeout | undefined;

  constructor(saved: (file: string) => void) {
    this.#saved = saved;
  }

  add(file: string): void {
    if (this.#files.has(file)) return;
    this.#files.add(file);
    watchFile(file, { interval: POLL_MS }, (now: Stats, before: Stats) => {
      if (now.ctimeMs === before.ctimeMs && now.ino === before.ino) return;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(this.#saved, QUIET_MS, file);
    });
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const file of this.#files) unwatchFile(file);
  }
}
