// Stands in for the built worker of this name while the source runs unbuilt, as in the tests.
import { fileURLToPath } from "node:url";
import { tsImport } from "tsx/esm/api";

const tsconfig = fileURLToPath(new URL("../../../../../tsconfig.base.json", import.meta.url));
await tsImport("./worker.ts", { parentURL: import.meta.url, tsconfig });
