import { resolve } from "node:path";
import { escapeControls } from "@rask/resource-formats";
import type { ResourceLimits } from "../limits.ts";
import type { Log } from "../logger.ts";
import type { FolderReading, FolderSource } from "./folder/reading.ts";
import { readFolder } from "./folder/reading.ts";
import { FolderWatch } from "./folder/watch.ts";
import { badResources, type ResourceError } from "./resource-error.ts";
import type { Changes, ResourceShelf } from "./resource-store.ts";
import { sameResource } from "./resource.ts";

/** Keeps a shelf in step with a folder. Only a file that changes overrides what game code has set. */
export class ServedFolder {
  readonly #source: FolderSource;
  readonly #limits: Partial<ResourceLimits>;
  readonly #shelf: ResourceShelf;
  readonly #warn: Log;
  #reading: FolderReading | undefined;

  constructor(
    source: FolderSource,
    limits: Partial<ResourceLimits>,
    shelf: ResourceShelf,
    warn: Log,
  ) {
    this.#source = source;
    this.#limits = limits;
    this.#shelf = shelf;
    this.#warn = warn;
  }

  /** Takes the whole folder or, if any file is refused, nothing. */
  async load(): Promise<void> {
    const { path } = this.#source;
    const reading = await readFolder(this.#source, this.#limits);
    const changes = this.#changesFor(reading);
    const refusals = [...reading.refusals, ...this.#shelf.conflictsIn(changes)];
    if (refusals.length > 0) throw badResources(path, refusals);
    this.#take(reading, changes);
    if (reading.skipped.length > 0) this.#warnOfSkipped(reading.skipped);
  }

  /** Follows the folder until the returned function is called. */
  watch(report: (error: Error) => void): () => void {
    const source = { ...this.#source, path: resolve(this.#source.path) };
    const watch = new FolderWatch(source.path, {
      current: () => this.#reading,
      read: (onFolder) => readFolder(source, this.#limits, { earlier: this.#reading, onFolder }),
      apply: (reading): ResourceError[] => {
        const changes = this.#changesFor(reading);
        const conflicts = this.#shelf.conflictsIn(changes);
        if (conflicts.length === 0) this.#take(reading, changes);
        return conflicts;
      },
      report,
    });
    return () => watch.stop();
  }

  #take(reading: FolderReading, changes: Changes): void {
    const known = new Set(this.#reading?.warnings.map(({ message }) => message));
    this.#reading = reading;
    this.#shelf.skipsFiles = reading.skipped.length > 0;
    this.#shelf.commit(changes);
    for (const { code, message, problems } of reading.warnings) {
      if (!known.has(message)) this.#warn({ file: problems[0]!.file, code }, message);
    }
  }

  #changesFor({ entries }: FolderReading): Changes {
    const earlier = this.#reading?.entries;
    const changes: Changes = { removed: [], added: [] };
    for (const [name, { resource }] of earlier ?? []) {
      if (entries.has(name)) continue;
      const current = this.#shelf.get(name);
      if (sameResource(resource, current)) changes.removed.push(current!);
    }
    for (const [name, entry] of entries) {
      const { resource } = entry;
      if (earlier && sameResource(resource, earlier.get(name)?.resource)) continue;
      const current = this.#shelf.get(name);
      if (sameResource(resource, current) || (current && !earlier)) continue;
      if (current && current.id !== resource.id) changes.removed.push(current);
      changes.added.push(entry);
    }
    return changes;
  }

  #warnOfSkipped(names: readonly string[]): void {
    const folder = escapeControls(this.#source.path);
    const count = names.length === 1 ? "1 file" : `${names.length} files`;
    this.#warn(
      { folder, skipped: names.length },
      `Skipped ${count} in ${folder}, such as ${escapeControls(names.slice(0, 3).join(", "))}: ` +
        "a folder given as a string serves only PNG, MP3 and Spine files. To serve every file, " +
        `write resources: { folder: ${JSON.stringify(folder)} }, or give rask serve --all.`,
    );
  }
}
