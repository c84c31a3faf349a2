import { RaskError } from "@rask/connection";
import { checkKeys } from "../../limits.ts";
import { everyFile } from "./every-file.ts";
import { KNOWN_KINDS } from "./known-kinds.ts";
import type { FolderSource } from "./reading.ts";

/** A folder whose every file is served, but for hidden and system files and `resources.json`. */
export interface ResourceFolder {
  folder: string;
  /** Files and folders to keep private, by their paths in the folder or by globs. */
  ignore?: readonly string[];
  /** Follows the folder, and delivers each file that is saved. Default false. */
  watch?: boolean;
}

export function sourceOf(option: string | ResourceFolder): FolderSource {
  if (typeof option === "string") return { path: option, rule: KNOWN_KINDS };
  checkKeys("resources", Object(option), ["folder", "ignore", "watch"]);
  const { folder, ignore = [], watch = false } = Object(option) as ResourceFolder;
  const isText = (value: unknown): boolean => typeof value === "string" && value !== "";
  if (!isText(folder)) throw badOption("folder must be the path of a folder");
  if (!Array.isArray(ignore) || !ignore.every(isText)) {
    throw badOption('ignore must be a list of paths or globs, such as ["**/*.psd"]');
  }
  if (typeof watch !== "boolean") throw badOption("watch must be true or false");
  return { path: folder, rule: everyFile(ignore) };
}

function badOption(rule: string): RaskError {
  return new RaskError("BAD_OPTION", `resources.${rule}.`);
}
