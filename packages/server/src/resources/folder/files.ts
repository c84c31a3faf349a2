import type { Dirent } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, posix, relative, sep } from "node:path";
import { isClutter } from "../file-kinds.ts";
import { asRefusal, refusal, ResourceError } from "../resource-error.ts";
import { leavesFolder, normalName } from "../resource-name.ts";
import { type FolderFile, isMissing, unreadable } from "./file-bytes.ts";
import type { FolderTally } from "./tally.ts";

export interface ListingOptions {
  readonly ignore: ReadonlySet<string>;
  /** Names that are neither listed, nor found later, nor reached through a link. */
  readonly forbids: (name: string) => boolean;
  /** Without one, only the top of the folder is listed. */
  readonly tally: FolderTally | undefined;
}

/** The files of a resource folder. Nothing outside the folder can be reached through it. */
export class FolderFiles {
  /** By name. A refusal counts only once something needs that file. */
  readonly listed = new Map<string, FolderFile | ResourceError>();
  /** Subfolders that could not be listed. */
  readonly closed = new Map<string, ResourceError>();
  readonly #byLowerCase = new Map<string, string>();
  readonly #root: string;
  readonly #onFolder: (path: string) => void;
  #options: ListingOptions = { ignore: new Set(), forbids: () => false, tally: undefined };

  private constructor(root: string, onFolder: (path: string) => void) {
    this.#root = root;
    this.#onFolder = onFolder;
  }

  /** `onFolder` hears of each folder before anything in it is read. */
  static async open(
    folder: string,
    onFolder: (path: string) => void = () => {},
  ): Promise<FolderFiles> {
    const missing = (cause: string): ResourceError =>
      refusal(folder, "FOLDER_NOT_FOUND", `${cause}. Give the folder that holds the resources.`);
    try {
      const root = await realpath(folder);
      if (!(await stat(root)).isDirectory()) throw missing("this is a file, not a folder");
      onFolder(root);
      return new FolderFiles(root, onFolder);
    } catch (error) {
      throw isMissing(error) ? missing("there is no such folder") : unreadable(folder, error);
    }
  }

  forbids(name: string): boolean {
    return this.#options.forbids(name);
  }

  list(options: ListingOptions): Promise<void> {
    this.#options = options;
    return this.#visit(".", this.#root, false);
  }

  /** Also finds what was not listed, and forgives the wrong case as Windows and macOS do. */
  async find(name: string): Promise<FolderFile | undefined> {
    if (leavesFolder(name) || this.#options.forbids(name)) return undefined;
    let found = this.listed.get(name);
    found ??= this.listed.get(this.#byLowerCase.get(name.toLowerCase()) ?? "");
    found ??= await this.#follow(name, join(this.#root, name)).catch(asRefusal);
    if (!(found instanceof ResourceError)) return found;
    if (found.code === "FILE_NOT_FOUND") return undefined;
    throw found;
  }

  async #visit(folder: string, path: string, throughLink: boolean): Promise<void> {
    const { tally } = this.#options;
    for (const [name, entry] of await this.#entriesOf(folder, path)) {
      const place = join(path, entry.name);
      const isLink = entry.isSymbolicLink();
      const target = isLink ? await stat(place).catch(() => undefined) : entry;
      const isFolder = target?.isDirectory();
      if (isFolder && !tally) continue;

      const locating = isLink ? this.#follow(name, place) : describe(name, place);
      const found = await locating.catch(asRefusal);
      if (!isFolder) this.#add(name, found);
      else if (found instanceof ResourceError) this.closed.set(name, found);
      else if (!isLink) await this.#visit(name, found.path, throughLink);
      // A link to a folder above, or a link behind a link, could repeat files without end.
      else if (!throughLink && !contains(found.path, path)) {
        await this.#visit(name, found.path, true);
      }
    }
  }

  async #entriesOf(folder: string, path: string): Promise<[name: string, entry: Dirent][]> {
    const { ignore, forbids, tally } = this.#options;
    this.#onFolder(path);
    const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
      if (folder === ".") throw unreadable(path, error);
      if (!isMissing(error)) this.closed.set(folder, unreadable(folder, error));
      return [];
    });
    // Behind a link, a file has two names.
    const realFolder = this.#nameOf(path);
    const wanted: [string, Dirent][] = [];
    for (const entry of entries) {
      const name = posix.join(folder, normalName(entry.name));
      if (isClutter(name) || ignore.has(name) || forbids(name)) continue;
      if (realFolder !== folder && forbids(posix.join(realFolder, posix.basename(name)))) continue;
      tally?.addName();
      wanted.push([name, entry]);
    }
    return wanted.sort(([, a], [, b]) => (a.name < b.name ? -1 : 1));
  }

  #add(name: string, found: FolderFile | ResourceError): void {
    if (this.listed.has(name)) {
      const cause = "two files have this name, with their accents stored in different ways";
      found = refusal(name, "NAME_COLLISION", `${cause}. Delete or rename one.`);
    }
    if (!(found instanceof ResourceError)) this.#options.tally?.addBytes(found);
    this.listed.set(name, found);
    this.#byLowerCase.set(name.toLowerCase(), name);
  }

  /** For a place whose way may lead through links. */
  async #follow(name: string, place: string): Promise<FolderFile> {
    const path = await realpath(place).catch((error: unknown) => {
      throw unreadable(name, error);
    });
    const refuse = (where: string): ResourceError =>
      refusal(
        name,
        "OUTSIDE_FOLDER",
        `this link leads ${where}, so it is not served. Copy its target in, or list it under "ignore".`,
      );
    if (!contains(this.#root, path)) throw refuse("out of the resource folder");
    if (this.forbids(this.#nameOf(path))) throw refuse("to something hidden or ignored");
    if (path !== this.#root) this.#onFolder(dirname(path));
    return describe(name, path);
  }

  #nameOf(path: string): string {
    return normalName(relative(this.#root, path).replaceAll(sep, "/")) || ".";
  }
}

async function describe(name: string, path: string): Promise<FolderFile> {
  try {
    const stats = await stat(path);
    const { size, ino: inode, mtimeMs: modifiedMs, ctimeMs: changedMs } = stats;
    return { name, path, isRegular: stats.isFile(), size, inode, modifiedMs, changedMs };
  } catch (error) {
    throw unreadable(name, error);
  }
}

function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
