// `npm run bench`: installs, builds and runs the benchmarks. See packages/bench/README.md.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const bench = join(root, "packages", "bench");
const colyseus18 = join(bench, "colyseus-0.18");
const args = process.argv.slice(2).filter((arg) => arg !== "--no-build");
const builds = !process.argv.includes("--no-build");

function run(command, commandArgs, options = {}) {
  // On Windows npm and npx are batch files, which only a shell can start.
  const shell = process.platform === "win32" && command !== process.execPath;
  const { status, error } = spawnSync(command, commandArgs, {
    cwd: root,
    stdio: "inherit",
    shell,
    ...options,
  });
  if (error) console.error(`${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

function pnpm(pnpmArgs, options) {
  run("npx", ["-y", "pnpm@10.34.10", "--filter", "@rask/bench...", ...pnpmArgs], options);
}

function findNode22() {
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  const node = process.env.RASK_NODE22;
  if (!node) return undefined;
  const { stdout } = spawnSync(node, ["-p", "process.versions.node"], { encoding: "utf8" });
  if (parseInt(stdout) >= 22) return node;
  console.error(`RASK_NODE22 must be the path of a node of version 22 or later, not "${node}".`);
  process.exit(2);
}

const node22 = findNode22();
if (builds) {
  pnpm(["--filter", "rask", "install", "--frozen-lockfile", "--reporter=append-only"]);
  pnpm(["run", "build"], { env: { ...process.env, RASK_SKIP_TYPES: "1" } });
}
if (node22 && (builds || !existsSync(join(colyseus18, "node_modules")))) {
  const quiet = ["--no-audit", "--no-fund", "--loglevel=error"];
  run("npm", ["ci", "--ignore-scripts", ...quiet], { cwd: colyseus18 });
}
run(process.execPath, [join(bench, "compile.mjs")]);
run(process.execPath, [
  join(bench, "dist", "main.js"),
  ...(node22 ? ["--node22", node22] : []),
  ...args,
]);
