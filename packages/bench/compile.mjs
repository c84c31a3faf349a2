// Compiles the benchmarks to plain JavaScript. Packages stay outside, so their builds are measured.
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

function compile(entryPoints, outdir) {
  buildSync({
    absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
    entryPoints,
    outdir,
    outbase: "src",
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
    // The workspace's own tsconfig would lead `@rask/*` to the source.
    tsconfigRaw: "{}",
  });
}

const workers = readdirSync(new URL("src/workers", import.meta.url)).map((n) => `src/workers/${n}`);
compile(["src/main.ts", "src/plot.ts", ...workers], "dist");
compile(
  workers.filter((path) => path.includes("colyseus")),
  "colyseus-0.18/dist",
);
