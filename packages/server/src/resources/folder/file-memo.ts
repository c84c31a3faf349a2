import type { Content } from "../content.ts";
import { ResourceError } from "../resource-error.ts";
import { sameHash } from "../resource.ts";
import type { FolderFile } from "./file-bytes.ts";

/** The coarsest timestamps in use, FAT's. Two saves this close can leave the same stamp. */
const TIMESTAMP_GRAIN_MS = 2000;

interface Answer {
  /** Of the files when they were read. Undefined if it could not show a further save. */
  readonly stamp: string | undefined;
  /** A result, or a refusal. */
  readonly outcome: unknown;
}

/** Carries what was worked out from files to the next reading of their folder, while they stand. */
export class FileMemo {
  readonly #answers = new Map<string, Answer>();
  #earlier: ReadonlyMap<string, Answer> | undefined;

  constructor(earlier?: FileMemo) {
    this.#earlier = earlier && earlier.#answers;
  }

  async get<Result>(
    question: string,
    files: readonly FolderFile[],
    work: () => Promise<Result>,
  ): Promise<Result> {
    const key = [question, ...files.map(({ name }) => name)].join("\0");
    const answer = this.#answers.get(key) ?? (await this.#answer(key, files, work));
    this.#answers.set(key, answer);
    if (answer.outcome instanceof ResourceError) throw answer.outcome;
    return answer.outcome as Result;
  }

  /** Lets go of the earlier reading's bytes. */
  finish(): void {
    this.#earlier = undefined;
  }

  async #answer(
    key: string,
    files: readonly FolderFile[],
    work: () => Promise<unknown>,
  ): Promise<Answer> {
    const stamp = files.map((f) => [f.path, f.inode, f.size, f.modifiedMs, f.changedMs]).join();
    const earlier = this.#earlier?.get(key);
    if (earlier?.stamp === stamp) return earlier;
    const isFresh = files.some(({ changedMs }) => Date.now() - changedMs < TIMESTAMP_GRAIN_MS);
    const outcome = await work().catch((error: unknown) => {
      // A file that is locked or gone may be readable the next time, with the same stamp.
      if (error instanceof ResourceError && !/^(UNREADABLE|FILE_NOT_FOUND)$/.test(error.code)) {
        return error;
      }
      throw error;
    });
    // A file that was saved unchanged must not be held twice.
    const isSame = sameContent(outcome, earlier?.outcome);
    return { stamp: isFresh ? undefined : stamp, outcome: isSame ? earlier!.outcome : outcome };
  }
}

function sameContent(a: unknown, b: unknown): boolean {
  const [one, other] = [a, b].map((outcome) => (outcome as Partial<Content> | undefined)?.hash);
  return !!one && !!other && sameHash(one, other);
}
