// Writes a report of each entry point's types into this folder, from the last build.
// With --check it writes nothing, and fails if a report is out of date.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { publicPackages, root } from "../scripts/public-packages.mjs";

const kept = join(root, "api");
const fresh = mkdtempSync(join(tmpdir(), "rask-api-"));
process.on("exit", () => rmSync(fresh, { recursive: true }));

function typeFilesOf(target) {
  if (typeof target === "string") return target.endsWith(".d.ts") ? [target] : [];
  return [...new Set(Object.values(target ?? {}).flatMap(typeFilesOf))];
}

function configOf({ id, folder }, file) {
  const entry = basename(file, ".d.ts");
  return ExtractorConfig.prepare({
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: join(folder, file),
      newlineKind: "lf",
      compiler: {
        overrideTsconfig: {
          compilerOptions: { module: "node16", target: "es2023", types: ["node"], strict: true },
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: entry === "index" ? id : `${id}.${entry}`,
        reportFolder: fresh,
        reportTempFolder: fresh,
        // A type that is not exported still shapes the API of what uses it.
        includeForgottenExports: true,
      },
    },
  });
}

function hideInfo(message) {
  message.handled = message.logLevel === "info";
}

const configs = publicPackages().flatMap((found) =>
  typeFilesOf(found.manifest.exports).map((file) => configOf(found, file)),
);
const compilerState = CompilerState.create(configs[0], {
  additionalEntryPoints: configs.map((config) => config.mainEntryPointFilePath),
});
for (const config of configs) {
  const options = { compilerState, localBuild: true, messageCallback: hideInfo };
  if (!Extractor.invoke(config, options).succeeded) process.exit(1);
}

const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
const stale = [...new Set([...readdirSync(kept), ...readdirSync(fresh)])]
  .filter((name) => name.endsWith(".api.md"))
  .filter((name) => read(join(kept, name)) !== read(join(fresh, name)));

if (!process.argv.includes("--check")) {
  for (const name of stale) rmSync(join(kept, name), { force: true });
  cpSync(fresh, kept, { recursive: true });
  console.log(`Updated ${stale.length} of ${configs.length} API reports.`);
} else if (stale.length > 0) {
  for (const name of stale) {
    const paths = [join(kept, name), join(fresh, name)];
    spawnSync("git", ["--no-pager", "diff", "--no-index", ...paths], { stdio: "inherit" });
  }
  console.error(`Out of date: ${stale.join(", ")}. If the change is meant, run \`pnpm api\`.`);
  process.exitCode = 1;
} else {
  console.log(`All ${configs.length} API reports are up to date.`);
}
