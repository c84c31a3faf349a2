// What npm's trusted publishing asks of the workflow and of each package.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { publicPackages, readManifest, root } from "../../scripts/public-packages.mjs";
import { run } from "./support/commands.ts";
import { scratchRepository } from "./support/projects.ts";

test("the release job has an identity, a new enough Node, and no token", () => {
  const workflow = readFileSync(join(root, ".github/workflows/ci.yml"), "utf8");
  const [checks, release] = workflow.split(/^ {2}release:$/m);
  expect(release).toContain("id-token: write");
  expect(checks).not.toContain("id-token");
  expect(Number(/node-version: (\d+)/.exec(release)[1])).toBeGreaterThanOrEqual(24);
  expect(workflow).not.toMatch(/NPM_TOKEN|NODE_AUTH_TOKEN/);
});

test("a release first names the workflow's repository in each package", async (context) => {
  const folder = await scratchRepository(context);
  const first = readManifest(root).scripts.release.split(" && ")[0].split(" ");
  await expect(run(folder, first, { env: { GITHUB_REPOSITORY: "" } })).rejects.toThrow(
    "Set GITHUB_REPOSITORY",
  );
  await run(folder, first, { env: { GITHUB_REPOSITORY: "Owner/name" } });
  const url = "git+https://github.com/Owner/name.git";
  expect(publicPackages(folder).map(({ manifest }) => manifest)).toEqual(
    publicPackages().map(({ id, manifest }) => ({
      ...manifest,
      repository: { type: "git", url, directory: `packages/${id}` },
    })),
  );
});
