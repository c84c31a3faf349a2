import { resolve } from "node:path";
import { library } from "../../tsup.base.ts";
import { buildCommandFiles, COMMAND_ENTRIES } from "./build.ts";

// A command and no library. Its dynamic imports become chunks, which load only when a flag needs them.
export default library(COMMAND_ENTRIES, {
  format: ["esm"],
  dts: false,
  onSuccess: () => buildCommandFiles(resolve("dist")),
});
