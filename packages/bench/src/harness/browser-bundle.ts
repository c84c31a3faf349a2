import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { BENCH_HOME } from "./worker.ts";

/** Bundles a module for browsers, from the built packages. It throws on a `node:` import. */
export function browserBundle(contents: string, minify: boolean, home: URL = BENCH_HOME): string {
  return buildSync({
    stdin: { contents, resolveDir: fileURLToPath(home) },
    bundle: true,
    minify,
    format: "esm",
    platform: "browser",
    target: "es2022",
    legalComments: "none",
    tsconfigRaw: "{}",
    write: false,
  }).outputFiles[0]!.text;
}

export function gzippedKilobytes(contents: string, home?: URL): number {
  return gzipSync(browserBundle(contents, true, home), { level: 9 }).length / 1000;
}
