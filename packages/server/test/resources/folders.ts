import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { json, png, skeleton, TWO_PAGE_ATLAS } from "../../../resource-formats/test/fixtures.ts";
import { sourceOf } from "../../src/resources/folder/option.ts";
import { ResourceShelf } from "../../src/resources/resource-store.ts";
import { ServedFolder } from "../../src/resources/served-folder.ts";

export * from "../../../resource-formats/test/fixtures.ts";

export const HERO = {
  "hero/hero.json": skeleton(),
  "hero/hero.atlas": TWO_PAGE_ATLAS,
  "hero/hero.png": png(),
  "hero/hero_2.png": png({ width: 8 }),
};

export const settings = (files, more = {}) => ({
  "resources.json": json({ version: 1, files, ...more }),
});

export function write(folder, files) {
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
}

/** A folder that lasts as long as the test, with room beside it for what must stay outside. */
export function folderOf(files = {}) {
  const parent = mkdtempSync(join(tmpdir(), "rask-"));
  onTestFinished(() => rmSync(parent, { recursive: true, force: true }));
  const folder = join(parent, "assets");
  mkdirSync(folder);
  write(folder, files);
  return folder;
}

/** What a server does with its `resources` option, without the server. */
export async function served(option, limits = {}, shelf = new ResourceShelf(limits)) {
  const warnings = [];
  const warn = ({ code = "SKIPPED" }, message) => warnings.push(`${code} ${message}`);
  const folder = new ServedFolder(sourceOf(option), limits, shelf, warn);
  await folder.load();
  return { shelf, folder, warnings };
}
