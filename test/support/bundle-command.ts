// Runs once before the tests: bundles the `rask` command, which starts far sooner than its source.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { buildCommandFiles, COMMAND_ENTRIES } from "../../packages/cli/build.ts";
import { root } from "../../scripts/public-packages.mjs";

export default async function bundleCommand(vitest) {
  // Under the root, whose dependencies are those of all the packages.
  const cache = join(root, "node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, "rask-command-"));
  copyFileSync(join(root, "packages/cli/package.json"), join(folder, "package.json"));
  const bundle = async () => {
    await buildCommandFiles(join(folder, "dist"));
    await build({
      absWorkingDir: root,
      entryPoints: {
        ...COMMAND_ENTRIES,
        "rask-resource-worker": "packages/server/src/resources/folder/worker.ts",
      },
      tsconfig: "test/support/tsconfig.source.json",
      outdir: join(folder, "dist"),
      bundle: true,
      splitting: true,
      packages: "external",
      platform: "node",
      format: "esm",
    });
  };
  await bundle();
  vitest.onTestsRerun(bundle);
  vitest.provide("raskCommand", join(folder, "dist/rask.js"));
  return () => rmSync(folder, { recursive: true });
}
