import { readdir, readFile, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { CommandError } from "../command-error.ts";
import type { Source } from "./source.ts";

type Files = Map<string, string | Uint8Array>;
type Ranges = Record<string, string>;

interface Manifest {
  name: string;
  dependencies: Ranges;
  devDependencies: Ranges;
  overrides?: Ranges;
  pnpm?: { overrides: Ranges };
}

const TEMPLATES = fileURLToPath(new URL("./templates", import.meta.url));
const isRask = (name: string): boolean => name.startsWith("@rask/");

/** A template's files by their paths, changed to get Rask from `source`. */
export async function projectFiles(template: string, name: string, source: Source): Promise<Files> {
  const files = new Map([...(await read("shared")), ...(await read(template))]);
  const manifest = { ...(JSON.parse(`${files.get("package.json")}`) as Manifest), name };
  if (source.type === "git") useGit(files, manifest, source.url);
  if (source.type === "tarballs") useTarballs(manifest, source.folder, source.tarballs);
  return files.set("package.json", `${JSON.stringify(manifest, undefined, 2)}\n`);
}

async function read(template: string): Promise<Files> {
  const files: Files = new Map();
  for (const name of (await readdir(join(TEMPLATES, template), { recursive: true })).sort()) {
    const path = join(TEMPLATES, template, name);
    if (!(await stat(path)).isFile()) continue;
    // npm leaves a `.gitignore` out of a tarball.
    files.set(
      name === "gitignore" ? ".gitignore" : name.replaceAll(sep, "/"),
      await readFile(path),
    );
  }
  return files;
}

/** From git, all of Rask is the one package `rask`. */
function useGit(files: Files, manifest: Manifest, url: string): void {
  const others = (ranges: Ranges): Ranges =>
    Object.fromEntries(Object.entries(ranges).filter(([name]) => !isRask(name)));
  manifest.dependencies = { ...others(manifest.dependencies), rask: url };
  manifest.devDependencies = others(manifest.devDependencies);
  for (const [name, content] of files) {
    if (/\.(tsx?|md)$/.test(name)) files.set(name, `${content}`.replaceAll("@rask/", "rask/"));
  }
  files.set(".npmrc", "allow-git=root\n");
}

/** The overrides keep the packages from looking for each other in a registry. */
function useTarballs(manifest: Manifest, folder: string, tarballs: Ranges): void {
  for (const ranges of [manifest.dependencies, manifest.devDependencies]) {
    for (const name of Object.keys(ranges).filter(isRask)) {
      if (!tarballs[name]) throw new CommandError(`${folder} has no tarball of ${name}.`);
      ranges[name] = tarballs[name];
    }
  }
  manifest.overrides = tarballs;
  manifest.pnpm = { overrides: tarballs };
}
