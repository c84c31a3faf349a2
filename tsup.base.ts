import type { Options } from "tsup";

/** The build of every published package: ESM, CJS and types. */
export function library(entry: string[] | Record<string, string>, more: Options = {}): Options {
  const hasManyEntries = Object.keys(entry).length > 1;
  return {
    entry,
    format: ["esm", "cjs"],
    target: "es2022",
    // Types take most of a build's time, and running the demo needs none.
    dts: !process.env.RASK_SKIP_TYPES,
    // Entries share chunks in CJS too, or each would have an error class of its own. With
    // `treeshake` Rollup writes those chunks; without it Sucrase does, and rewrites modern syntax.
    ...(hasManyEntries && { splitting: true, treeshake: true }),
    clean: true,
    silent: true,
    external: [/^@rask\//],
    esbuildOptions(options, { format }) {
      // Only createRequire reads it, which takes a path too. tsup's shims would reach browsers.
      if (format === "cjs") options.define = { ...options.define, "import.meta.url": "__filename" };
    },
    ...more,
  };
}
