import type { Content } from "./content.ts";
import type { FolderFile } from "./folder-files.ts";

/** The coarsest timestamps in use, FAT's. Two saves this close can leave the same stamp. */
const TIMESTAMP_GRAIN_MS = 2000;

/** Carries what was worked out from files to the next reading of their folder, while they stand. */
export class FileMemo {
  readonly #results = new Map<string, unknown>();
  readonly #earlier: Map<string, unknown>;
  readonly #tooFresh = new Set<string>();
  readonly #earlierContents = new Map<string, Content>();

  constructor(earlier?: FileMemo) {
    const results = earlier ? [...earlier.#results] : [];
    this.#earlier = new Map(results.filter(([key]) => !earlier!.#tooFresh.has(key)));
    for (const [, result] of results) {
      if (isContent(result)) this.#earlierContents.set(result.hash.join(), result);
    }
  }

  async get<Result>(
    question: string,
    files: readonly FolderFile[],
    work: () => Promise<Result>,
  ): Promise<Result> {
    const stamps = files.map(({ path, stats: s }) => [path, s.ino, s.size, s.mtimeMs, s.ctimeMs]);
    const key = JSON.stringify([question, stamps]);
    if (files.some(({ stats }) => Date.now() - stats.ctimeMs < TIMESTAMP_GRAIN_MS)) {
      this.#tooFresh.add(key);
    }
    const result =
      this.#results.get(key) ?? this.#earlier.get(key) ?? this.#shareBytes(await work());
    this.#results.set(key, result);
    return result as Result;
  }

  /** Lets go of the earlier reading's bytes. */
  finish(): void {
    this.#earlier.clear();
    this.#earlierContents.clear();
  }

  /** A file that was saved unchanged must not be held twice. */
  #shareBytes(result: unknown): unknown {
    if (!isContent(result)) return result;
    return { ...result, data: this.#earlierContents.get(result.hash.join())?.data ?? result.data };
  }
}

function isContent(result: unknown): result is Content {
  return typeof result === "object" && result !== null && "hash" in result;
}
