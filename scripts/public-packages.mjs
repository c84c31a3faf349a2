import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function readManifest(folder) {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

/** The packages that are published, with the names that each can be imported by. */
export function publicPackages(workspace = root) {
  return readdirSync(join(workspace, "packages"))
    .map((id) => ({ id, folder: join(workspace, "packages", id) }))
    .filter(({ folder }) => existsSync(join(folder, "package.json")))
    .map((found) => ({ ...found, manifest: readManifest(found.folder) }))
    .filter(({ manifest }) => !manifest.private)
    .map((found) => {
      const { name, exports = {} } = found.manifest;
      const subpaths = Object.keys(exports).filter((path) => path !== "./package.json");
      return { ...found, name, specifiers: subpaths.map((path) => name + path.slice(1)) };
    });
}
