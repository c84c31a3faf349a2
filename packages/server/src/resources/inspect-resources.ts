import { lstat, realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { escapeControls } from "@rask/resource-formats";
import { type Facts, withDefaults } from "./content.ts";
import { unreadable } from "./folder-files.ts";
import { FolderReading } from "./folder-reading.ts";
import { asRefusal, type ResourceProblem } from "./resource-error.ts";
import { normalName } from "./resource-name.ts";
import { type ResourceLimits, type ResourceTypeName, typeName } from "./resource.ts";

export interface InspectedResource {
  /** Its path, which starts with the path that was given. */
  readonly file: string;
  readonly name: string;
  readonly id: number;
  readonly type: number;
  readonly typeName: ResourceTypeName;
  /** In bytes, as it is sent. */
  readonly size: number;
  readonly sha256: string;
  /** What the reader found, such as a texture's `width`. Texts in it come from the file. */
  readonly facts: Facts;
}

export interface Inspection {
  readonly resources: InspectedResource[];
  readonly problems: ResourceProblem[];
  /** Files in a folder that are no resources. */
  readonly skipped: string[];
}

/**
 * Reads folders and files as a server would, without serving them. A file counts as lying at the
 * top of a resource folder, and brings the atlas and pages that it needs.
 */
export async function inspectResources(
  paths: string | readonly string[],
  limits: Partial<ResourceLimits> = {},
): Promise<Inspection> {
  const allLimits = withDefaults(limits);
  const inspection: Inspection = { resources: [], problems: [], skipped: [] };
  const folders: string[] = [];
  const filesByFolder = new Map<string, string[]>();
  for (const path of new Set([paths].flat())) {
    try {
      if ((await stat(path)).isDirectory()) {
        folders.push(path);
        continue;
      }
      // Whoever names a link means its target, wherever that lies.
      const file = (await lstat(path)).isSymbolicLink() ? await realpath(path) : path;
      if (!filesByFolder.has(dirname(file))) filesByFolder.set(dirname(file), []);
      filesByFolder.get(dirname(file))!.push(normalName(basename(file)));
    } catch (error) {
      inspection.problems.push(...unreadable(path, error).problems);
    }
  }

  for (const [folder, only] of [...folders.map((path) => [path] as const), ...filesByFolder]) {
    try {
      addReading(inspection, folder, await FolderReading.of(folder, allLimits, { only }));
    } catch (error) {
      inspection.problems.push(...asRefusal(error).problems);
    }
  }
  return inspection;
}

function addReading(inspection: Inspection, folder: string, reading: FolderReading): void {
  const pathOf = (name: string): string => escapeControls(join(folder, name));
  for (const name of [...reading.entries.keys()].sort()) {
    const { resource, facts } = reading.entries.get(name)!;
    const { id, type, data, hash } = resource;
    inspection.resources.push({
      file: pathOf(name),
      name,
      id,
      type,
      typeName: typeName(type)!,
      size: data.length,
      sha256: Buffer.from(hash).toString("hex"),
      facts,
    });
  }
  for (const problem of reading.refusals.flatMap((error) => error.problems)) {
    inspection.problems.push({ ...problem, file: pathOf(problem.file) });
  }
  for (const name of reading.skipped) inspection.skipped.push(pathOf(name));
}
