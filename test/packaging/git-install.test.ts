import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { publicPackages, readManifest, root } from "../../scripts/public-packages.mjs";
import { testMainJob } from "./support/main-job.ts";
import { install, NODE_TYPES, scratchFolder, scratchRepository } from "./support/projects.ts";

const removals = [];
let project;

beforeAll(async () => {
  const lifetime = { onTestFinished: (remove) => removals.push(remove) };
  project = await scratchFolder(lifetime);
  await install(project, [`git+${pathToFileURL(await scratchRepository(lifetime))}`, NODE_TYPES]);
}, 900_000);
afterAll(() => Promise.all(removals.map((remove) => remove())));

testMainJob("rask", () => project);

test("the root package depends on just what the packages do", () => {
  const theirs = publicPackages()
    .flatMap(({ manifest }) => Object.entries(manifest.dependencies ?? {}))
    .filter(([name]) => !name.startsWith("@rask/"));
  expect(readManifest(root).dependencies).toEqual(Object.fromEntries(theirs));
});
