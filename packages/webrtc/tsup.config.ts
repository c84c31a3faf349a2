import { library } from "../../tsup.base.ts";

export default library(["src/server.ts", "src/client.ts", "src/browser.ts"]);
