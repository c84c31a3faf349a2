import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { refusal, ResourceError } from "../resource-error.ts";

/** A file as it was listed. It is plain data, so that another thread can read the file. */
export interface FolderFile {
  readonly name: string;
  /** With every link resolved. */
  readonly path: string;
  readonly isRegular: boolean;
  readonly size: number;
  readonly inode: number;
  readonly modifiedMs: number;
  readonly changedMs: number;
}

/** Reads the file as it was when it was listed and its size was checked, up to `maxBytes`. */
export async function readBytes(file: FolderFile, maxBytes = Infinity): Promise<Uint8Array> {
  if (!file.isRegular) {
    throw refusal(file.name, "UNREADABLE", "this is not a regular file. Put one in its place.");
  }
  try {
    // Since it was listed, it may have become a link, or a pipe on which `open` would wait.
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const handle = await open(file.path, flags);
    try {
      const bytes = new Uint8Array(Math.min(file.size, maxBytes));
      for (let at = 0; at < bytes.length;) {
        const { bytesRead } = await handle.read(bytes, at, bytes.length - at, at);
        if (bytesRead === 0) break;
        at += bytesRead;
      }
      const { size, mtimeMs } = await handle.stat();
      if (size === file.size && mtimeMs === file.modifiedMs) return bytes;
      throw refusal(file.name, "UNREADABLE", "it changed while it was read. Let the save finish.");
    } finally {
      await handle.close();
    }
  } catch (error) {
    throw unreadable(file.name, error);
  }
}

export function isMissing(error: unknown): boolean {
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
