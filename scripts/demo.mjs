// `npm start`: installs what the demo needs, bundles it and runs it. It needs only Node and npm.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);
const demo = new URL("packages/demo/", root);

const { dependencies } = JSON.parse(readFileSync(new URL("package.json", demo), "utf8"));
const isInstalled = (name) => existsSync(new URL(`node_modules/${name}/package.json`, demo));

if (!Object.keys(dependencies).every(isInstalled)) {
  console.log("Installing what the demo needs...");
  // The filter leaves out the benchmarks' peers. No package that the demo uses needs its scripts.
  const install = "install --frozen-lockfile --ignore-scripts --filter @rask/demo";
  const { status, signal } = spawnSync(`npx -y pnpm@10.34.10 ${install}`, {
    cwd: root,
    shell: true,
    stdio: "inherit",
  });
  if (status !== 0) {
    if (!signal) console.error("The install failed. Its messages are above.");
    process.exit(status ?? 1);
  }
}

const { buildPage, buildServer } = await import(new URL("build.mjs", demo));
const dist = fileURLToPath(new URL("dist", demo));
await Promise.all([buildPage(dist), buildServer(dist)]);

// npm runs a script in the package's folder, but a path means one from where the user stands.
if (process.env.npm_lifecycle_event === "start" && process.env.INIT_CWD) {
  process.chdir(process.env.INIT_CWD);
}
await import(new URL("dist/server.js", demo));
