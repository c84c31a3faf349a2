import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { publicPackages, root } from "../../scripts/public-packages.mjs";
import { run } from "./support/commands.ts";
import { scratchRepository, writeFiles } from "./support/projects.ts";

const VERSION = ["node", join(root, "node_modules/@changesets/cli/bin.js"), "version"];

const versionsIn = (folder) =>
  Object.fromEntries(publicPackages(folder).map(({ id, manifest }) => [id, manifest.version]));

function bumped(version, kind) {
  const [major, minor, patch] = version.split(".").map(Number);
  return kind === "major" ? `${major + 1}.0.0` : `${major}.${minor}.${patch + 1}`;
}

test.for([
  // A patch is inside every dependent's range.
  ["protocol-codec", "patch", []],
  // A major version is outside. The dependents' patches are inside the ranges of theirs.
  ["loss-detector", "major", ["client", "connection", "server"]],
  ["resource-formats", "major", ["cli", "client", "server"]],
  // The two ends use its internal entries, so they pin it exactly.
  ["replication", "patch", ["client", "server"]],
  ["cli", "major", []],
])("a changeset for %s (%s) moves it and %j", async ([id, kind, dependents], context) => {
  const folder = await scratchRepository(context);
  await symlink(join(root, "node_modules"), join(folder, "node_modules"));
  // Whatever is pending is released first.
  await run(folder, VERSION);
  const before = versionsIn(folder);
  expect(Object.values(before)).not.toContain("0.0.0");

  await writeFiles(folder, { ".changeset/one.md": `---\n"@rask/${id}": ${kind}\n---\n\nNews.\n` });
  await run(folder, VERSION);
  expect(versionsIn(folder)).toEqual({
    ...before,
    ...Object.fromEntries(dependents.map((other) => [other, bumped(before[other], "patch")])),
    [id]: bumped(before[id], kind),
  });
});
