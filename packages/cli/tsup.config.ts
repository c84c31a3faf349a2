import { library } from "../../tsup.base.ts";

// A command and no library. Its dynamic imports become chunks, which load only when a flag needs them.
export default library(["src/rask.ts"], { format: ["esm"], dts: false });
