// The README's commands for an install from git, with the real npm and pnpm.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { publicPackages, readManifest, root } from "../../scripts/public-packages.mjs";
import { run } from "./support/commands.ts";
import { testMainJob } from "./support/main-job.ts";
import {
  install,
  COMPANIONS,
  scratchFolder,
  scratchRepository,
  writeFiles,
} from "./support/projects.ts";
import { testTemplates } from "./support/templates.ts";

/** The first that refuses git unless it is allowed. */
const NPM = "npm@12.2.3";
const readme = readFileSync(join(root, "README.md"), "utf8");
const removals = [];
const lifetime = { onTestFinished: (remove) => removals.push(remove) };
let url;

beforeAll(async () => {
  url = `${pathToFileURL(await scratchRepository(lifetime))}`;
});
afterAll(() => Promise.all(removals.map((remove) => remove())));

/** The words after `start` in the README's line of shell. */
function wordsOf(start) {
  const line = readme.split("\n").find((each) => each.startsWith(start) && each.includes("URL"));
  return line.slice(start.length).replaceAll("URL", url).trim().split(" ");
}

describe("with npm", () => {
  let project;
  beforeAll(async () => {
    project = await scratchFolder(lifetime);
    await writeFiles(project, { ".npmrc": /^echo (\S+) >> \.npmrc/m.exec(readme)[1] });
    await install(project, [...wordsOf("npm install"), ...COMPANIONS], ["npx", "-y", NPM]);
  }, 900_000);

  testMainJob("rask", () => project);
  testTemplates(() => project, ["npx", "-y", NPM]);
});

test("with pnpm, once the key that it prints is allowed", { timeout: 900_000 }, async (context) => {
  const project = await scratchFolder(context);
  await writeFiles(project, { "package.json": '{ "private": true }' });
  const add = ["npx", "-y", readManifest(root).packageManager, "add"];
  // The install with npm checks the types.
  const options = { env: { RASK_SKIP_TYPES: "1" }, timeoutMs: 800_000 };
  const refusal = await run(project, [...add, `git+${url}`], options).catch((error) => error);
  const [key] = /rask@git[^"]+/.exec(refusal.message);
  await run(
    project,
    [...add, ...wordsOf("pnpm add").map((word) => word.replace("KEY", key))],
    options,
  );

  const program =
    'import("rask/server").then(({ createServer }) => console.log(typeof createServer))';
  expect(await run(project, ["node", "-e", program])).toBe("function\n");
  const version = await run(project, [join(project, "node_modules/.bin/rask"), "--version"]);
  expect(version.trim()).toBe(readManifest(root).version);
});

test("the root package depends on just what the packages do", () => {
  const theirs = publicPackages()
    .flatMap(({ manifest }) => Object.entries(manifest.dependencies ?? {}))
    .filter(([name]) => !name.startsWith("@rask/"));
  expect(readManifest(root).dependencies).toEqual(Object.fromEntries(theirs));
});
