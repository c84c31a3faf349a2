import type { FormatLimits } from "@rask/resource-formats";
import type { Content, PlainKind } from "../content.ts";
import type { JsonKind } from "../file-kinds.ts";
import type { Resource } from "../resource.ts";
import type { CheckThread } from "./check-thread.ts";
import { type CharacterContent, type CheckName, runCheck } from "./checks.ts";
import type { FolderFile } from "./file-bytes.ts";
import type { FileMemo } from "./file-memo.ts";

/** So little takes a millisecond or two to check, which is less than it takes to start a thread. */
const SMALL_BYTES = 32 * 1024;

/** Has a folder's files checked: large ones on another thread, and none again that is unchanged. */
export class FolderContents {
  readonly #memo: FileMemo;
  readonly #thread: CheckThread;
  readonly #limits: FormatLimits;

  constructor(memo: FileMemo, thread: CheckThread, limits: FormatLimits) {
    this.#memo = memo;
    this.#thread = thread;
    this.#limits = limits;
  }

  kindOfJson(file: FolderFile): Promise<JsonKind> {
    return this.#check("kindOfJson", [file]);
  }

  plain(file: FolderFile, kind: PlainKind): Promise<Content> {
    return this.#memo.get(kind, [file], () => this.#run("plain", file.size, [file, kind]));
  }

  pageNames(atlas: FolderFile): Promise<readonly string[]> {
    return this.#check("pageNames", [atlas]);
  }

  checkSkeleton(file: FolderFile): Promise<void> {
    return this.#check("skeleton", [file]);
  }

  /** Reads each file once, however many pairs are asked about. */
  async mayFit(skeleton: FolderFile, atlas: FolderFile): Promise<boolean> {
    const needed = await this.#check<string[]>("regionsNeeded", [skeleton]);
    const held = await this.#check<Set<string>>("regionsHeld", [atlas]);
    return needed.every((region) => held.has(region));
  }

  character(skeleton: FolderFile, atlas: FolderFile, page: FolderFile): Promise<CharacterContent> {
    return this.#check("character", [skeleton, atlas, page]);
  }

  animation(file: FolderFile, character: Resource): Promise<Content> {
    return this.#memo.get(`${character.id} ${character.hash.join()}`, [file], () =>
      this.#run("animation", file.size + character.data.length, [file, character]),
    );
  }

  #check<Result>(name: CheckName, files: FolderFile[]): Promise<Result> {
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    return this.#memo.get(name, files, () => this.#run(name, bytes, files));
  }

  #run<Result>(name: CheckName, bytes: number, args: unknown[]): Promise<Result> {
    const call = { name, args: [this.#limits, ...args] };
    return (bytes > SMALL_BYTES ? this.#thread.run(call) : runCheck(call)) as Promise<Result>;
  }
}
