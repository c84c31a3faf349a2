// Builds the `rask` package when this folder is packed, as it is for an install from git.
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";

const { npm_lifecycle_event: event, npm_config_user_agent: agent = "" } = process.env;

// For that, npm runs only `prepare`. So does every install in a checkout, but without this variable.
const npmPacks = event === "prepare" && !!process.env.npm_package_resolved;
// pnpm runs `prepack`.
const otherPacks = event === "prepack" && !agent.startsWith("npm/");

if (npmPacks || otherPacks) {
  rmSync("dist", { recursive: true, force: true });
  execSync("tsup --config tsup.root.ts", { stdio: "inherit" });
}
