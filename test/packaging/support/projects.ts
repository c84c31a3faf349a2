// Folders outside the checkout, as a user or a contributor would have them.
import { once } from "node:events";
import { cp, mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { mp3, png } from "../../../packages/resource-formats/test/fixtures.ts";
import { readManifest, root } from "../../../scripts/public-packages.mjs";
import { run } from "./commands.ts";

export const ASSETS = { "hero.png": png({ width: 16, height: 8 }), "jump.mp3": mp3() };

/** `context` is a test's, or anything else with `onTestFinished`. */
export async function scratchFolder(context, parent = tmpdir()) {
  const folder = await realpath(await mkdtemp(join(parent, "rask-")));
  context.onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export async function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
}

/** Installs with npm into an empty folder. */
export async function install(folder, packages, npm) {
  await writeFiles(folder, { "package.json": '{ "private": true, "type": "module" }' });
  await installDependencies(folder, packages, npm);
}

/** No `@rask` package can come from a registry. */
export async function installDependencies(folder, packages, npm = ["npm"]) {
  const emptyRegistry = createServer((_, response) => response.writeHead(404).end());
  await once(emptyRegistry.listen(0, "127.0.0.1"), "listening");
  const flags = [
    `--@rask:registry=http://127.0.0.1:${emptyRegistry.address().port}/`,
    ...["--prefer-offline", "--no-audit", "--no-fund"],
  ];
  try {
    await run(folder, [...npm, "install", ...flags, ...packages], { timeoutMs: 900_000 });
  } finally {
    emptyRegistry.close();
  }
}

/** What a user of TypeScript, Node and React installs beside Rask. */
export const COMPANIONS = ["@types/node", "react", "react-dom"].map(
  (name) => `${name}@${readManifest(root).devDependencies[name]}`,
);

/** A folder of one test inside an installed project, with `assets/` and these files. */
export async function workFolder(context, project, files = {}) {
  const folder = await scratchFolder(context, project);
  await writeFiles(join(folder, "assets"), ASSETS);
  await writeFiles(folder, files);
  return folder;
}

/** A new repository whose one commit is the working tree, so uncommitted work is tested too. */
export async function scratchRepository(context) {
  const folder = await scratchFolder(context);
  const filter = (path) => !["node_modules", "dist", ".git"].includes(basename(path));
  await cp(root, folder, { recursive: true, filter });
  const settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
  await run(folder, ["git", "init", "--initial-branch=main"]);
  await run(folder, ["git", "add", "."]);
  await run(folder, ["git", ...settings.flatMap((one) => ["-c", one]), "commit", "-m", "Copy"]);
  return folder;
}
