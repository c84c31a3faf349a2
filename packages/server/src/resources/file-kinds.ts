import { posix } from "node:path";
import { type FormatLimits, readJson } from "@rask/resource-formats";

/** "foreign" is a skeleton in a format that Rask cannot serve. */
export type FileKind = "texture" | "sound" | "atlas" | "json" | "foreign";

const ENDINGS: readonly (readonly [FileKind, RegExp])[] = [
  ["texture", /\.png$/i],
  ["sound", /\.mp3$/i],
  ["atlas", /\.atlas(\.txt)?$/i],
  ["json", /\.json$/i],
  ["foreign", /\.(skel(\.bytes)?|dbbin)$/i],
];

export function kindOf(name: string): FileKind | undefined {
  return ENDINGS.find(([, ending]) => ending.test(name))?.[0];
}

/** What the files of one export have in common: "hero/Hero.atlas.txt" gives "hero/hero". */
export function stemOf(name: string): string {
  const ending = ENDINGS.find(([, pattern]) => pattern.test(name))?.[1] ?? /$/;
  return name.replace(ending, "").toLowerCase();
}

/** Hidden files, and what archivers and package managers leave behind. */
export function isClutter(name: string): boolean {
  return /^(\.|(__MACOSX|node_modules)$)/.test(posix.basename(name));
}

export type JsonKind = "spine" | "foreign" | "unrelated";

/** How much of a file that does not parse is searched for a sign that it is a skeleton. */
export const JSON_HEAD_BYTES = 64 * 1024;

/** Tells a skeleton, even a broken one, from the other JSON that a game keeps. */
export function kindOfJson(bytes: Uint8Array, limits: FormatLimits): JsonKind {
  let json: Record<string, { spine?: unknown } | undefined>;
  try {
    json = Object(readJson(bytes, limits));
  } catch {
    // Without its zero bytes, UTF-16 reads as ASCII.
    const head = Buffer.from(bytes.subarray(0, JSON_HEAD_BYTES).filter(Boolean)).toString("latin1");
    if (/"skeleton"\s*:\s*\{\s*"(hash|spine)"|"bones"\s*:\s*\[\s*\{/.test(head)) return "spine";
    return /"armature"\s*:\s*\[/.test(head) ? "foreign" : "unrelated";
  }
  if (json.skeleton?.spine) return "spine";
  if (Array.isArray(json.bones) && (json.skeleton ?? json.slots ?? json.skins)) return "spine";
  return Array.isArray(json.armature) ? "foreign" : "unrelated";
}
