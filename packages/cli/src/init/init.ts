import { lstat, mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf, CommandError } from "../command-error.ts";
import { print } from "../output.ts";
import { projectFiles } from "./project-files.ts";
import { ownSource, sourceNamed } from "./source.ts";

export interface InitFlags {
  template: string;
  from?: string;
}

/** Writes all of a project or, if anything is in the way, none of it. */
export async function init(folder: string, { template, from }: InitFlags): Promise<void> {
  const source = await (from === undefined ? ownSource() : sourceNamed(from));
  const files = await projectFiles(template, packageNameOf(folder), source);
  const taken: string[] = [];
  for (const name of files.keys()) if (await isTaken(join(folder, name))) taken.push(name);
  if (taken.length > 0) {
    const advice = "Nothing was written. Choose another folder.";
    throw new CommandError(`${folder} has no room for ${taken.join(", ")}. ${advice}`);
  }

  for (const [name, content] of files) {
    const path = join(folder, name);
    await mkdir(dirname(path), { recursive: true })
      .then(() => writeFile(path, content, { flag: "wx" }))
      .catch((error: unknown) => {
        throw new CommandError(`Cannot write ${path} (${codeOf(error)}).`);
      });
  }
  const place = /^[\w./-]+$/.test(folder) ? folder : JSON.stringify(folder);
  print(`Wrote the ${template} game. Next:\n\n  cd ${place}\n  npm install\n  npm run dev`);
}

/** Also by a link that leads nowhere, or by a file where its folder should be. */
function isTaken(path: string): Promise<boolean> {
  return lstat(path).then(
    () => true,
    (error: unknown) => codeOf(error) === "ENOTDIR",
  );
}

function packageNameOf(folder: string): string {
  const name =
    basename(resolve(folder))
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-") ?? "game";
  // A package cannot depend on one of its own name.
  return name === "rask" ? "rask-game" : name;
}
