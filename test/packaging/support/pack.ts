// Runs once before the packaging tests: packs the last build and installs it outside the checkout.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { publicPackages, readManifest, root } from "../../../scripts/public-packages.mjs";
import { run } from "./commands.ts";
import { install, COMPANIONS, scratchFolder } from "./projects.ts";

export default async function pack(vitest) {
  const packages = publicPackages();
  for (const { name, folder, manifest } of packages) {
    if (!existsSync(join(folder, manifest.types ?? "dist"))) {
      throw new Error(`${name} is not built with its types. Run \`pnpm build\` first.`);
    }
  }

  const removals = [];
  const lifetime = { onTestFinished: (remove) => removals.push(remove) };
  const removeAll = () => Promise.all(removals.map((remove) => remove()));
  try {
    const [packed, project] = [await scratchFolder(lifetime), await scratchFolder(lifetime)];
    const pnpm = ["npx", "-y", readManifest(root).packageManager];
    const filters = packages.map(({ name }) => `--filter=${name}`);
    await run(root, [...pnpm, ...filters, "pack", "--pack-destination", packed], {
      timeoutMs: 300_000,
    });
    const tarballs = Object.fromEntries(
      packages.map(({ id, manifest }) => [id, join(packed, `rask-${id}-${manifest.version}.tgz`)]),
    );
    await install(project, [...Object.values(tarballs), ...COMPANIONS]);
    vitest.provide("tarballs", tarballs);
    vitest.provide("project", project);
  } catch (error) {
    await removeAll();
    throw error;
  }
  return removeAll;
}
