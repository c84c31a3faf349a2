// Where a new project gets Rask from.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { CommandError } from "../command-error.ts";

export type Source =
  | { readonly type: "npm" }
  | { readonly type: "git"; readonly url: string }
  | {
      readonly type: "tarballs";
      readonly folder: string;
      readonly tarballs: Record<string, string>;
    };

interface Manifest {
  readonly name?: string;
  readonly dependencies?: Record<string, string>;
  readonly devDependencies?: Record<string, string>;
}

const OWN_FOLDER = resolve(fileURLToPath(new URL("..", import.meta.url)));
const FROM = 'a git URL such as git+https://HOST/rask.git, a folder of tarballs, or "npm"';

export async function sourceNamed(from: string): Promise<Source> {
  if (from === "npm") return { type: "npm" };
  if (/^(git(\+\w+)?|github|gitlab|bitbucket):/.test(from)) return { type: "git", url: from };
  if (/^(https?|ssh):/.test(from)) return { type: "git", url: `git+${from}` };
  if (/^\w+@[\w.-]+:/.test(from)) return { type: "git", url: `git+ssh://${from}` };
  return tarballsIn(resolve(from));
}

/** npm, npx, pnpm and Yarn all note in a `package.json` what they were asked to install. */
export async function ownSource(): Promise<Source> {
  const [project = "", inside] = OWN_FOLDER.split(`${sep}node_modules${sep}`);
  const { name = "" } = await manifestOf(OWN_FOLDER);
  const { dependencies, devDependencies } = await manifestOf(project);
  const asked = inside && { ...dependencies, ...devDependencies }[name];
  // The package `rask` is never published, so whatever names it is git.
  if (asked && name === "rask" && !asked.startsWith("file:")) return { type: "git", url: asked };
  if (asked && /^file:.*\.tgz$/.test(asked))
    return tarballsIn(dirname(resolve(project, asked.slice(5))));
  if (asked && !asked.includes(":")) return { type: "npm" };

  const checkout = name === "rask" ? OWN_FOLDER : resolve(OWN_FOLDER, "../..");
  if ((await manifestOf(checkout)).name === "rask" && existsSync(join(checkout, ".git"))) {
    return { type: "git", url: `git+${pathToFileURL(checkout)}` };
  }
  throw new CommandError(`This rask cannot tell where it came from. Add --from with ${FROM}.`);
}

/** Of several versions of a package, it takes the highest. */
async function tarballsIn(folder: string): Promise<Source> {
  const names = await readdir(folder).catch(() => []);
  const tarballs: Record<string, string> = {};
  for (const name of names.sort(new Intl.Collator("en", { numeric: true }).compare)) {
    const id = /^rask-([a-z-]+)-\d.*\.tgz$/.exec(name)?.[1];
    if (id) tarballs[`@rask/${id}`] = `file:${join(folder, name)}`;
  }
  if (Object.keys(tarballs).length > 0) return { type: "tarballs", folder, tarballs };
  throw new CommandError(`Rask's tarballs were not found. Give --from ${FROM}.`);
}

function manifestOf(folder: string): Promise<Manifest> {
  return readFile(join(folder, "package.json"))
    .then((bytes) => JSON.parse(new TextDecoder().decode(bytes)) as Manifest)
    .catch(() => ({}));
}
