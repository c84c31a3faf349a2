import { createHash } from "node:crypto";
import { posix } from "node:path";
import { escapeControls } from "@rask/resource-formats";
import { refusal, type ResourceError } from "./resource-error.ts";

const MAX_NAME_BYTES = 1024;

/** macOS spells "é" as two characters and other systems as one. Names use the second form. */
export function normalName(name: string): string {
  return name.normalize("NFC");
}

export function checkName(name: string): void {
  const refuse = (cause: string): ResourceError =>
    refusal(name.slice(0, MAX_NAME_BYTES), "INVALID_NAME", `the name ${cause}. Rename it.`);
  if (Buffer.byteLength(name) > MAX_NAME_BYTES) throw refuse(`has over ${MAX_NAME_BYTES} bytes`);
  if (escapeControls(name) !== name) throw refuse("holds a control character");
  if (name.includes("\ufffd")) throw refuse("is not in UTF-8");
  if (name.includes("\\") || name.split("/").some((part) => /^\.{0,2}$/.test(part))) {
    throw refuse('is not a plain path such as "sounds/step.mp3"');
  }
}

/** The name that a path, as a person or a tool wrote it, means from `folder`. */
export function resolveName(folder: string, path: string): string {
  const slashed = normalName(path).replaceAll("\\", "/");
  return slashed.startsWith("/") ? slashed : posix.join(folder, slashed).replace(/\/$/, "");
}

export function leavesFolder(name: string): boolean {
  return /^(\.\.(\/|$)|\/|[A-Za-z]:\/)/.test(name);
}

export function idFromName(name: string): number {
  return createHash("sha256").update(name).digest().readUInt32BE(0);
}

export function isId(value: unknown): value is number {
  return typeof value === "number" && value === value >>> 0;
}

export const ID_RULE = "a whole number from 0 to 4294967295";

export function idCollision(name: string, holder: string, id: number): ResourceError {
  return refusal(
    name,
    "ID_COLLISION",
    `its id ${id} is also that of ${holder}. Rename one, or give it another "id" ` +
      "in resources.json or in the options of set.",
  );
}
