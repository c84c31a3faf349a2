import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { type BuildOptions, type BuildResult, buildSync } from "esbuild";
import { BENCH_HOME } from "./worker.ts";

/** Bundles a module for browsers, from the built packages. It throws on a `node:` import. */
function build(contents: string, home: URL, more: BuildOptions): BuildResult {
  return buildSync({
    stdin: { contents, resolveDir: fileURLToPath(home) },
    bundle: true,
    minify: true,
    format: "esm",
    platform: "browser",
    target: "es2022",
    legalComments: "none",
    tsconfigRaw: "{}",
    write: false,
    ...more,
  });
}

export function browserBundle(contents: string, minify: boolean): string {
  return build(contents, BENCH_HOME, { minify }).outputFiles![0]!.text;
}

export function gzippedKilobytes(
  contents: string,
  home: URL = BENCH_HOME,
  more: BuildOptions = {},
): number {
  return (
    gzipSync(build(contents, home, more).outputFiles![0]!.contents, { level: 9 }).length / 1000
  );
}

/** What each of Rask's packages makes up of a minified bundle, from 0 to 1. */
export function sharesByPackage(contents: string): Map<string, number> {
  const [output] = Object.values(build(contents, BENCH_HOME, { metafile: true }).metafile!.outputs);
  const shares = new Map<string, number>();
  for (const [path, { bytesInOutput }] of Object.entries(output!.inputs)) {
    const name = /([\w-]+)\/dist\//.exec(path)?.[1];
    if (name) shares.set(name, (shares.get(name) ?? 0) + bytesInOutput / output!.bytes);
  }
  return shares;
}
