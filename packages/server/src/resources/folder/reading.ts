import type { ResourceLimits } from "../../limits.ts";
import { withDefaults } from "../content.ts";
import { refusal, type ResourceError } from "../resource-error.ts";
import { CheckThread } from "./check-thread.ts";
import { readWhole } from "./checks.ts";
import { FolderContents } from "./contents.ts";
import { FolderEntries, type FolderEntry } from "./entries.ts";
import { FileMemo } from "./file-memo.ts";
import { FolderFiles } from "./files.ts";
import { ResourceMaker } from "./resource-maker.ts";
import type { FolderRule } from "./rule.ts";
import { type FolderSettings, NO_SETTINGS, readSettings, SETTINGS_FILE } from "./settings.ts";
import { FolderTally } from "./tally.ts";

/** A folder, and how to read it. */
export interface FolderSource {
  readonly path: string;
  readonly rule: FolderRule;
  /** Just these files at the top of the folder, each of which must be a resource. */
  readonly only?: readonly string[];
}

/** What one pass over a folder has found. */
export interface FolderReading {
  readonly entries: ReadonlyMap<string, FolderEntry>;
  readonly refusals: readonly ResourceError[];
  readonly warnings: readonly ResourceError[];
  readonly skipped: readonly string[];
  /** For the next reading. */
  readonly memo: FileMemo;
  readonly settings: FolderSettings;
}

export interface ReadingOptions {
  /** An earlier reading of the folder. Its resources stand in for files that are now refused. */
  readonly earlier?: FolderReading;
  readonly onFolder?: (path: string) => void;
}

/** Throws only if the folder itself cannot be read, or is too large. */
export async function readFolder(
  { path, rule, only }: FolderSource,
  givenLimits: Partial<ResourceLimits>,
  { earlier, onFolder }: ReadingOptions = {},
): Promise<FolderReading> {
  const limits = withDefaults(givenLimits, rule.defaultLimits);
  const files = await FolderFiles.open(path, onFolder);
  const entries = new FolderEntries(earlier?.entries);
  let settings = earlier?.settings ?? NO_SETTINGS;
  await entries.attempt(SETTINGS_FILE, async () => {
    const file = await files.find(SETTINGS_FILE);
    settings = file ? readSettings(await readWhole(file, limits), limits) : NO_SETTINGS;
  });

  await files.list({
    ignore: only ? new Set() : settings.ignore,
    forbids: rule.forbidden(settings),
    tally: only ? undefined : new FolderTally(path, limits),
  });
  for (const folder of files.closed.keys()) {
    for (const name of entries.earlier.keys())
      if (name.startsWith(`${folder}/`)) entries.keep(name);
  }

  const names = new Set(only ?? [...files.listed.keys(), ...settings.files.keys()]);
  names.delete(SETTINGS_FILE);
  const memo = new FileMemo(earlier?.memo);
  const thread = new CheckThread();
  const maker = new ResourceMaker(
    files,
    settings,
    new FolderContents(memo, thread, limits),
    entries,
  );
  try {
    await rule.apply(maker, [...names], !!only);
  } finally {
    await thread.stop();
  }
  entries.refuseCollisions();
  memo.finish();

  const { byName, refusals, warnings, skipped } = entries;
  if (thread.failure) warnings.push(noThread(path, thread.failure));
  return { entries: byName, refusals, warnings, skipped, memo, settings };
}

function noThread(folder: string, { message }: Error): ResourceError {
  const cause = `no thread could check its files (${message.split("\n")[0]})`;
  const wayOut = "If the server is bundled, leave @rask/server out of the bundle.";
  return refusal(folder, "NO_THREAD", `${cause}, so a large file delays ticks. ${wayOut}`);
}
