// Writes `repository` into each package that is about to be published. npm's trusted publishing
// wants it to be exactly the repository whose workflow publishes, so it is taken from there.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { publicPackages } from "./public-packages.mjs";

const name = process.env.GITHUB_REPOSITORY ?? "";
if (!/^[\w.-]+\/[\w.-]+$/.test(name)) {
  console.error("Set GITHUB_REPOSITORY to OWNER/REPOSITORY, as GitHub Actions does.");
  process.exit(1);
}

for (const { id, folder, manifest } of publicPackages()) {
  const url = `git+https://github.com/${name}.git`;
  const repository = { type: "git", url, directory: `packages/${id}` };
  const text = JSON.stringify({ ...manifest, repository }, null, 2);
  writeFileSync(join(folder, "package.json"), `${text}\n`);
}
