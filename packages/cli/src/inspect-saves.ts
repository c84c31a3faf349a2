import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { inspect } from "node:util";
import { readSave, type SavedRoom } from "@rask/server";
import { codeOf } from "./command-error.ts";

export interface SaveInspection {
  readonly saves: (SavedRoom & { readonly file: string })[];
  readonly problems: { readonly file: string; readonly code: string; readonly message: string }[];
}

const isSave = (path: string): boolean => path.endsWith(".save");

/** The files of a save, or of a `--store` folder. Undefined if the path is neither. */
export async function saveFilesAt(path: string): Promise<string[] | undefined> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isDirectory()) return found && isSave(path) ? [path] : undefined;
  if (!(await stat(join(path, "rask-servers")).catch(() => undefined))) return undefined;
  const entries = await readdir(path, { recursive: true });
  return entries
    .filter(isSave)
    .map((entry) => join(path, entry))
    .sort();
}

export async function inspectSaves(files: readonly string[]): Promise<SaveInspection> {
  const inspection: SaveInspection = { saves: [], problems: [] };
  for (const file of files) {
    try {
      inspection.saves.push({ file, ...readSave(await readFile(file)) });
    } catch (error) {
      inspection.problems.push({
        file,
        code: `${codeOf(error)}`,
        message: (error as Error).message,
      });
    }
  }
  return inspection;
}

export function describeSaves({ saves, problems }: SaveInspection): string[] {
  return [
    ...saves.flatMap(describe),
    ...problems.map(({ file, code, message }) => `refused  ${file}: ${message} [${code}]`),
    `${saves.length} ${saves.length === 1 ? "save" : "saves"}, ${problems.length} refused`,
  ];
}

function describe(save: SaveInspection["saves"][number]): string[] {
  const { file, name, kind, version, status, tick, savedAt, state, data, entities, seats } = save;
  const counts = new Map<string, number>();
  for (const { type } of entities) counts.set(type, (counts.get(type) ?? 0) + 1);
  const brief = (value: unknown): string =>
    inspect(value, {
      breakLength: Infinity,
      compact: true,
      maxArrayLength: 8,
      maxStringLength: 60,
    });
  return [
    `${name}${kind ? ` (${kind})` : ""}  ${file}`,
    `  saved     ${savedAt.toISOString()} at tick ${tick}, ${status}, format ${version}`,
    `  state     ${brief(state)}`,
    `  data      ${brief(data)}`,
    `  entities  ${Array.from(counts, ([type, count]) => `${count} ${type}`).join(", ") || "none"}`,
    ...seats.map(
      ({ id, spectator, user }) =>
        `  ${spectator ? "spectator" : "player   "} ${id} ${brief(user)}`,
    ),
  ];
}

/** For `JSON.stringify`, which would give nothing of these. */
export function asJson(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return `${value}`;
  return value instanceof Map || value instanceof Set || value instanceof Uint8Array
    ? [...value]
    : value;
}
