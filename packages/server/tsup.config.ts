import { library } from "../../tsup.base.ts";

export default library(
  { index: "src/index.ts", "rask-resource-worker": "src/resources/folder/worker.ts" },
  { dts: !process.env.RASK_SKIP_TYPES && { entry: "src/index.ts" } },
);
