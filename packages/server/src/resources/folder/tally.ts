import type { FolderLimits } from "../../limits.ts";
import { refusal, type ResourceError } from "../resource-error.ts";
import type { FolderFile } from "./file-bytes.ts";

/** Stops the listing of a folder that is far too large, before any file of it is read. */
export class FolderTally {
  readonly #folder: string;
  readonly #limits: FolderLimits;
  #names = 0;
  #bytes = 0;

  constructor(folder: string, limits: FolderLimits) {
    this.#folder = folder;
    this.#limits = limits;
  }

  addName(): void {
    const max = this.#limits.maxFolderFiles;
    if (++this.#names > max) throw this.#refuse(`files and folders than maxFolderFiles (${max})`);
  }

  addBytes({ name, size }: FolderFile): void {
    const max = this.#limits.maxFolderBytes;
    if ((this.#bytes += size) <= max) return;
    throw this.#refuse(`bytes than maxFolderBytes (${max}), counted as far as ${name}`);
  }

  #refuse(what: string): ResourceError {
    const wayOut = 'Check that this is the right folder, use "ignore", or raise the limit.';
    return refusal(this.#folder, "FOLDER_TOO_LARGE", `it has more ${what}. ${wayOut}`);
  }
}
