import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const CACHE = join(ROOT, "node_modules/.cache/rask-releases");
const ENTRY = `
  export * as client from "@rask/client";
  export * as netsim from "@rask/netsim";
  export * as redis from "@rask/redis";
  export * as server from "@rask/server";
  export * as webrtcClient from "@rask/webrtc/client";
  export * as webrtcServer from "@rask/webrtc/server";
`;

/** A release's code for a test. Without its commit the test skips, or fails under CI. */
export async function requireRelease(context, commit) {
  const git = spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: ROOT });
  if (git.status === 0) return importRelease(commit);
  const cause = git.error?.message ?? git.stderr.toString().trim();
  const reason = `git cannot read the release ${commit} (${cause}). It needs a full clone.`;
  if (process.env.CI === "true") throw new Error(reason);
  // The default reporter counts skipped tests but does not say why.
  console.warn(`Skipped "${context.task.name}": ${reason}`);
  return context.skip(reason);
}

export async function importRelease(commit) {
  // A change to this file may change the bundle.
  const recipe = createHash("sha256").update(fs.readFileSync(new URL(import.meta.url)));
  const file = join(CACHE, `${commit}-${recipe.digest("hex").slice(0, 8)}.mjs`);
  if (!fs.existsSync(file)) await bundle(commit, file);
  return import(pathToFileURL(file).href);
}

async function bundle(commit, file) {
  fs.mkdirSync(CACHE, { recursive: true });
  const folder = fs.realpathSync(fs.mkdtempSync(join(CACHE, "source-")));
  try {
    const archive = join(folder, "source.tar");
    execFileSync("git", ["archive", "-o", archive, commit, "packages/*/src/*"], { cwd: ROOT });
    execFileSync("tar", ["-xf", "source.tar"], { cwd: folder });
    const { metafile } = await build({
      stdin: { contents: ENTRY, resolveDir: folder },
      absWorkingDir: folder,
      outfile: "bundle.mjs",
      bundle: true,
      format: "esm",
      platform: "node",
      target: "node20",
      external: ["ws", "node-datachannel", "ioredis"],
      plugins: [packagesIn(folder)],
      metafile: true,
    });
    const inputs = Object.keys(metafile.inputs).map((input) => resolve(folder, input));
    const stray = inputs.find((input) => !input.startsWith(folder + sep));
    if (stray) throw new Error(`The bundle of ${commit} took ${stray} from outside that commit.`);
    // Test files run side by side, and none may import half a bundle.
    fs.renameSync(join(folder, "bundle.mjs"), file);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

const packagesIn = (folder) => ({
  name: "released-packages",
  setup(bundler) {
    bundler.onResolve({ filter: /^@rask\// }, ({ path }) => {
      const [, name, entry = name === "client" ? "node" : "index"] = path.split("/");
      return { path: join(folder, "packages", name, "src", `${entry}.ts`) };
    });
  },
});
