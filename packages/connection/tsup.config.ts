import { library } from "../../tsup.base.ts";

export default library(["src/index.ts", "src/internal-client.ts", "src/internal-server.ts"]);
