// `npm start`: installs what the demo needs, bundles it and runs it. It needs only Node and npm.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);
const demo = new URL("packages/demo/", root);

const { dependencies } = JSON.parse(readFileSync(new URL("package.json", demo), "utf8"));
const isInstalled = (name) => existsSync(new URL(`node_modules/${name}/package.json`, demo));

if (!Object.keys(dependencies).every(isInstalled)) install();

const { buildPage, buildServer } = await import(new URL("build.mjs", demo));
const dist = fileURLToPath(new URL("dist", demo));
await Promise.all([buildPage(dist), buildServer(dist)]);

// npm runs a script in the package's folder, but a path means one from where the user stands.
if (process.env.npm_lifecycle_event === "start" && process.env.INIT_CWD) {
  process.chdir(process.env.INIT_CWD);
}
await import(new URL("dist/server.js", demo));

function install() {
  console.log("Installing what the demo needs...");
  const record = new URL("node_modules/.modules.yaml", root);
  // A filter leaves out the benchmarks' peers, but not the root's tools. `--prod` does, and would
  // remove them from a checkout that has them.
  const isFresh = !existsSync(record);
  const flags = `--frozen-lockfile --ignore-scripts --filter @rask/demo${isFresh ? " --prod" : ""}`;
  const { status, signal } = spawnSync(`npx -y pnpm@10.34.10 install ${flags}`, {
    cwd: root,
    shell: true,
    stdio: "inherit",
  });
  // With a record of `--prod`, a later full install would stop to ask whether to start again.
  if (isFresh) rmSync(record, { force: true });
  if (status === 0) return;
  if (!signal) console.error("The install failed. Its messages are above.");
  process.exit(status ?? 1);
}
