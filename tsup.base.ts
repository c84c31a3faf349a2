import type { Options } from "tsup";

/** The build of every published package: ESM, CJS and types. */
export function library(entry: string[], more: Options = {}): Options {
  return {
    entry,
    format: ["esm", "cjs"],
    target: "es2022",
    // Types take most of a build's time, and running the demo needs none.
    dts: !process.env.RASK_SKIP_TYPES,
    clean: true,
    silent: true,
    external: [/^@rask\//],
    ...more,
  };
}
