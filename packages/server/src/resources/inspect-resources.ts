import { lstat, realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { escapeControls } from "@rask/resource-formats";
import type { ResourceLimits } from "../limits.ts";
import { type Facts, withDefaults } from "./content.ts";
import { unreadable } from "./folder/file-bytes.ts";
import { type ResourceFolder, sourceOf } from "./folder/option.ts";
import { type FolderReading, type FolderSource, readFolder } from "./folder/reading.ts";
import { asRefusal, type ResourceError, type ResourceProblem } from "./resource-error.ts";
import { normalName } from "./resource-name.ts";
import { type ResourceTypeName, typeName } from "./resource.ts";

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
  /** Files that are served unchecked, or that cannot be served and stop nothing. Absent if none. */
  readonly warnings?: ResourceProblem[];
}

type Findings = Required<Inspection>;

/**
 * Reads folders and files as a server would, without serving them. Give each as you would give the
 * option `resources`. A file counts as lying at the top of a resource folder, and brings the atlas
 * and pages that it needs.
 */
export async function inspectResources(
  paths: string | ResourceFolder | readonly (string | ResourceFolder)[],
  limits: Partial<ResourceLimits> = {},
): Promise<Inspection> {
  withDefaults(limits, {});
  const findings: Findings = { resources: [], problems: [], skipped: [], warnings: [] };
  for (const source of await sourcesOf([...new Set([paths].flat())], findings)) {
    try {
      addReading(findings, source.path, await readFolder(source, limits));
    } catch (error) {
      findings.problems.push(...asRefusal(error).problems);
    }
  }
  const { warnings, ...inspection } = findings;
  return warnings.length > 0 ? findings : inspection;
}

/** The folders, and then the single files, in one source for each folder that they lie in. */
async function sourcesOf(
  options: (string | ResourceFolder)[],
  { problems }: Findings,
): Promise<FolderSource[]> {
  const folders: FolderSource[] = [];
  const files = new Map<string, FolderSource & { only: string[] }>();
  for (const option of options) {
    const { path, rule } = sourceOf(option);
    try {
      if ((await stat(path)).isDirectory()) {
        folders.push({ path, rule });
        continue;
      }
      // Whoever names a link means its target, wherever that lies.
      const file = (await lstat(path)).isSymbolicLink() ? await realpath(path) : path;
      const key = `${typeof option} ${dirname(file)}`;
      if (!files.has(key)) files.set(key, { path: dirname(file), rule, only: [] });
      files.get(key)!.only.push(normalName(basename(file)));
    } catch (error) {
      problems.push(...unreadable(path, error).problems);
    }
  }
  return [...folders, ...files.values()];
}

function addReading(inspection: Findings, folder: string, reading: FolderReading): void {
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
  const problemsOf = (errors: readonly ResourceError[]): ResourceProblem[] =>
    errors.flatMap(({ problems }) => problems.map((one) => ({ ...one, file: pathOf(one.file) })));
  inspection.problems.push(...problemsOf(reading.refusals));
  inspection.warnings.push(...problemsOf(reading.warnings));
  for (const name of reading.skipped) inspection.skipped.push(pathOf(name));
}
