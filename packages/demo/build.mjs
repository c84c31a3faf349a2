// Bundles the demo straight from the packages' source, so none of them has to be built first.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const common = { absWorkingDir: here, bundle: true, format: "esm", target: "es2022" };

export function buildPage(outdir) {
  return build({
    ...common,
    outdir,
    entryPoints: {
      page: "src/page/main.ts",
      style: "src/page/style.css",
      index: "src/page/index.html",
    },
    loader: { ".html": "copy" },
    // What the package's "browser" export condition chooses.
    alias: { "@rask/webrtc/client": "../webrtc/src/browser.ts" },
  });
}

export function buildServer(outdir) {
  return build({
    ...common,
    outdir,
    entryPoints: {
      server: "src/server/main.ts",
      "rask-resource-worker": "../server/src/resources/folder/worker.ts",
    },
    platform: "node",
    external: ["ws"],
  });
}
