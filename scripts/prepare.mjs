// Builds the `rask` package when npm packs this folder, as it does for an install from git.
// Every install inside the checkout runs `prepare` too, but only packing sets this variable.
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";

if (process.env.npm_package_resolved) {
  rmSync("dist", { recursive: true, force: true });
  execSync("tsup --config tsup.root.ts", { stdio: "inherit" });
}
