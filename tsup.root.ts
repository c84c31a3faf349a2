// The whole workspace as the one package `rask`, for `npm install git+...`.
import { resolve } from "node:path";
import type { Options } from "tsup";
import { buildCommandFiles, COMMAND_ENTRIES } from "./packages/cli/build.ts";
import { library } from "./tsup.base.ts";

const libraries = {
  client: "packages/client/src/index.ts",
  "client-node": "packages/client/src/node.ts",
  connection: "packages/connection/src/index.ts",
  "loss-detector": "packages/loss-detector/src/index.ts",
  netsim: "packages/netsim/src/index.ts",
  "protocol-codec": "packages/protocol-codec/src/index.ts",
  react: "packages/react/src/index.ts",
  redis: "packages/redis/src/index.ts",
  replication: "packages/replication/src/index.ts",
  "resource-formats": "packages/resource-formats/src/index.ts",
  server: "packages/server/src/index.ts",
  testing: "packages/testing/src/index.ts",
  "webrtc-client": "packages/webrtc/src/browser.ts",
  "webrtc-client-node": "packages/webrtc/src/client.ts",
  "webrtc-server": "packages/webrtc/src/server.ts",
};

const shared: Options = { clean: false, tsconfig: "tsconfig.base.json", external: [] };

export default [
  library(
    { ...libraries, "rask-resource-worker": "packages/server/src/resources/folder/worker.ts" },
    {
      ...shared,
      dts: !process.env.RASK_SKIP_TYPES && {
        entry: libraries,
        compilerOptions: { types: ["node"], lib: ["ES2023", "DOM", "DOM.Iterable"] },
      },
    },
  ),
  library(COMMAND_ENTRIES, {
    ...shared,
    format: "esm",
    dts: false,
    onSuccess: () => buildCommandFiles(resolve("dist")),
    esbuildPlugins: [
      {
        name: "share-libraries",
        // The command imports the subpaths, so it and a game's module hold one copy of each.
        setup: (build) =>
          build.onResolve({ filter: /^@rask\// }, ({ path }) => ({
            path: path.slice(1),
            external: true,
          })),
      },
    ],
  }),
];
