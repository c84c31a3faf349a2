import { type FormatLimits, readJson } from "@rask/resource-formats";
import { checking, refusal, type ResourceError } from "../resource-error.ts";
import { ID_RULE, isId, leavesFolder, resolveName } from "../resource-name.ts";
import { type ResourceTypeName, TYPE_NAMES } from "../resource.ts";

export const SETTINGS_FILE = "resources.json";
const VERSION = 1;

export interface FileSettings {
  readonly id?: number;
  readonly type?: ResourceTypeName;
  readonly atlas?: string;
  readonly character?: string;
}

/** What resources.json says, with every path as a resource name. */
export interface FolderSettings {
  readonly files: ReadonlyMap<string, FileSettings>;
  readonly ignore: ReadonlySet<string>;
}

export const NO_SETTINGS: FolderSettings = { files: new Map(), ignore: new Set() };

export function readSettings(bytes: Uint8Array, limits: FormatLimits): FolderSettings {
  const parsed = checking(SETTINGS_FILE, () => readJson(bytes, limits));
  const json = asObject(parsed, "the file");
  if (typeof json.version !== "number") {
    throw invalid(
      `it needs "version": ${VERSION}, as a number. If this file is not for Rask, rename it`,
    );
  }
  if (json.version !== VERSION) {
    const message = `it has version ${json.version}, and this Rask reads ${VERSION}. Update Rask.`;
    throw refusal(SETTINGS_FILE, "UNSUPPORTED_VERSION", message);
  }
  allowKeys(json, ["version", "files", "ignore"], "the file");

  const files = new Map<string, FileSettings>();
  for (const [path, value] of Object.entries(asObject(json.files ?? {}, '"files"'))) {
    const name = asName(path, 'a key of "files"');
    if (files.has(name)) throw invalid(`"files" names ${name} twice. Keep one`);
    files.set(name, readFileSettings(value, `"${name}"`));
  }
  const ignore = json.ignore ?? [];
  if (!Array.isArray(ignore)) throw invalid('"ignore" must be an array of paths');
  return { files, ignore: new Set(ignore.map((path) => asName(path, 'an item of "ignore"'))) };
}

function readFileSettings(value: unknown, what: string): FileSettings {
  const json = asObject(value, what);
  allowKeys(json, ["id", "type", "atlas", "character"], what);
  const { id } = json;
  if (id !== undefined && !isId(id)) throw invalid(`the "id" of ${what} must be ${ID_RULE}`);
  const [atlas, character] = ["atlas", "character"].map((key) =>
    json[key] === undefined ? undefined : asName(json[key], `the "${key}" of ${what}`),
  );
  const wanted = json.type ?? (atlas ? "character" : character ? "animation" : undefined);
  const type = TYPE_NAMES.find((name) => name === wanted);
  if (type !== wanted) throw invalid(`the "type" of ${what} must be one of ${list(TYPE_NAMES)}`);
  if (atlas && type !== "character") throw invalid(`only a character has an "atlas", not ${what}`);
  if (Boolean(character) !== (type === "animation")) {
    throw invalid(`${what} must have a "character" if it is an animation, and only then`);
  }
  return { id, type, atlas, character };
}

function asObject(value: unknown, what: string): Record<string, unknown> {
  if (Object(value) === value && !Array.isArray(value)) return value as Record<string, unknown>;
  throw invalid(`${what} must be an object, such as {}`);
}

function allowKeys(json: object, keys: string[], what: string): void {
  const unknown = Object.keys(json).find((key) => !keys.includes(key));
  if (unknown === undefined) return;
  throw invalid(`${what} has the unknown key "${unknown}". The keys are ${list(keys)}`);
}

function asName(path: unknown, what: string): string {
  if (typeof path !== "string" || path === "") throw invalid(`${what} must be a path`);
  if (path.includes("*"))
    throw invalid(`"${path}" is a pattern. Give each path in full, or use the server's "ignore"`);
  const name = resolveName(".", path);
  if (!leavesFolder(name)) return name;
  const message = `"${path}" lies outside the resource folder. Give a path inside it.`;
  throw refusal(SETTINGS_FILE, "OUTSIDE_FOLDER", message);
}

function list(words: string[]): string {
  return words.map((word) => `"${word}"`).join(", ");
}

function invalid(cause: string): ResourceError {
  return refusal(SETTINGS_FILE, "INVALID_SETTINGS", `${cause}.`);
}
