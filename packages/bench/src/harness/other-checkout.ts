import { cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { RESULTS_FOLDER } from "./results.ts";
import { BENCH_HOME } from "./worker.ts";

/** Makes a home in which today's workers import the packages of another checkout. */
export function homeFor(checkout: string): URL {
  const packages = join(checkout, "packages/bench/node_modules");
  if (!existsSync(join(packages, "@rask/server/dist"))) {
    throw new Error(
      `--against needs a checkout that is installed and built, and ${checkout} is none.`,
    );
  }
  const home = new URL("other/", RESULTS_FOLDER);
  rmSync(home, { recursive: true, force: true });
  cpSync(new URL("dist/workers", BENCH_HOME), new URL("dist/workers", home), { recursive: true });
  symlinkSync(packages, new URL("node_modules", home));
  return home;
}
