// The build of the `rask` command, for its own package, for the root's, and for the tests.
import { cp, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));

export const COMMAND_ENTRIES = {
  rask: join(here, "src/rask.ts"),
  "rask-dev-server": join(here, "src/dev/server/main.ts"),
};

/** Puts the inspector's page and the templates beside the command. */
export async function buildCommandFiles(outDir: string): Promise<void> {
  await build({
    absWorkingDir: join(here, "src/inspector/page"),
    entryPoints: { page: "main.tsx", style: "style.css", index: "index.html" },
    outdir: join(outDir, "inspector"),
    loader: { ".html": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
  });
  await rm(join(outDir, "templates"), { recursive: true, force: true });
  await cp(join(here, "templates"), join(outDir, "templates"), {
    recursive: true,
    filter: (path) => basename(path) !== "node_modules",
  });
}
