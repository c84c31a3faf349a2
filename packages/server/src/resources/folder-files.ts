import { constants, type Stats } from "node:fs";
import { open, readdir, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, posix, relative, sep } from "node:path";
import { isClutter, kindOf } from "./file-kinds.ts";
import { asRefusal, refusal, ResourceError } from "./resource-error.ts";
import { leavesFolder, normalName } from "./resource-name.ts";

export interface FolderFile {
  readonly name: string;
  /** With every link resolved. */
  readonly path: string;
  readonly stats: Stats;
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

  async list(ignore: ReadonlySet<string>, withSubfolders: boolean): Promise<void> {
    const visit = async (folder: string, path: string, throughLink: boolean): Promise<void> => {
      this.#onFolder(path);
      const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
        if (folder === ".") throw unreadable(path, error);
        if (!isMissing(error)) this.closed.set(folder, unreadable(folder, error));
        return [];
      });
      for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
        const name = posix.join(folder, normalName(entry.name));
        if (isClutter(name) || ignore.has(name)) continue;
        const place = join(path, entry.name);
        const isLink = entry.isSymbolicLink();
        const target = isLink ? await stat(place).catch(() => undefined) : entry;
        const isFolder = target?.isDirectory();
        if (isFolder && !withSubfolders) continue;

        const found = await this.#locate(name, place).catch(asRefusal);
        if (!isFolder) this.#add(name, found);
        else if (found instanceof ResourceError) this.closed.set(name, found);
        else if (!isLink) await visit(name, found.path, throughLink);
        // A link to a folder above, or a link behind a link, could repeat files without end.
        else if (!throughLink && !contains(found.path, path)) await visit(name, found.path, true);
      }
    };
    await visit(".", this.#root, false);
  }

  /** Also finds what was not listed, and forgives the wrong case as Windows and macOS do. */
  async find(name: string): Promise<FolderFile | undefined> {
    if (leavesFolder(name)) return undefined;
    let found = this.listed.get(name);
    found ??= this.listed.get(this.#byLowerCase.get(name.toLowerCase()) ?? "");
    found ??= await this.#locate(name, join(this.#root, name)).catch(asRefusal);
    if (!(found instanceof ResourceError)) return found;
    if (found.code === "FILE_NOT_FOUND") return undefined;
    throw found;
  }

  #add(name: string, found: FolderFile | ResourceError): void {
    if (this.listed.has(name) && kindOf(name)) {
      const cause = "two files have this name, with their accents stored in different ways";
      found = refusal(name, "NAME_COLLISION", `${cause}. Delete or rename one.`);
    }
    this.listed.set(name, found);
    this.#byLowerCase.set(name.toLowerCase(), name);
  }

  async #locate(name: string, place: string): Promise<FolderFile> {
    try {
      const path = await realpath(place);
      if (!contains(this.#root, path)) {
        throw refusal(
          name,
          "OUTSIDE_FOLDER",
          "this link leads out of the resource folder, so it is not served. " +
            'Copy its target in, or list it under "ignore" in resources.json.',
        );
      }
      if (path !== this.#root) this.#onFolder(dirname(path));
      return { name, path, stats: await stat(path) };
    } catch (error) {
      throw unreadable(name, error);
    }
  }
}

/** Reads the file as it was when it was listed and its size was checked, up to `maxBytes`. */
export async function readBytes(file: FolderFile, maxBytes = Infinity): Promise<Uint8Array> {
  if (!file.stats.isFile()) {
    throw refusal(file.name, "UNREADABLE", "this is not a regular file. Put one in its place.");
  }
  try {
    // Since it was listed, it may have become a link, or a pipe on which `open` would wait.
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const handle = await open(file.path, flags);
    try {
      const bytes = new Uint8Array(Math.min(file.stats.size, maxBytes));
      for (let at = 0; at < bytes.length;) {
        const { bytesRead } = await handle.read(bytes, at, bytes.length - at, at);
        if (bytesRead === 0) break;
        at += bytesRead;
      }
      const { size, mtimeMs } = await handle.stat();
      if (size === file.stats.size && mtimeMs === file.stats.mtimeMs) return bytes;
      throw refusal(file.name, "UNREADABLE", "it changed while it was read. Let the save finish.");
    } finally {
      await handle.close();
    }
  } catch (error) {
    throw unreadable(file.name, error);
  }
}

function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

function isMissing(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
}

/** Puts a failure of the file system in plain words. */
export function unreadable(name: string, error: unknown): ResourceError {
  if (error instanceof ResourceError) return error;
  if (isMissing(error)) {
    return refusal(name, "FILE_NOT_FOUND", "there is no such file. Check the path or the link.");
  }
  const { code } = error as NodeJS.ErrnoException;
  const message =
    code === "ELOOP"
      ? "this link leads back to itself. Remove it."
      : `it cannot be read (${code}). Check its permissions, and that no program has locked it.`;
  return refusal(name, "UNREADABLE", message);
}
