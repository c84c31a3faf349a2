import { library } from "../../tsup.base.ts";

export default library(["src/server.ts", "src/client.ts", "src/browser.ts"], {
  esbuildOptions(options, { format }) {
    // Only createRequire reads it, which takes a path too. tsup's shims would reach the browser build.
    if (format === "cjs") options.define = { ...options.define, "import.meta.url": "__filename" };
  },
});
