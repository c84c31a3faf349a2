import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import ts from "typescript";
import { describe, expect, inject, test } from "vitest";
import { publicPackages, readManifest } from "../../scripts/public-packages.mjs";
import { run } from "./support/commands.ts";

const ATTW = fileURLToPath(new URL("node_modules/.bin/attw", import.meta.url));

describe.for(publicPackages())("$name", ({ id, name, specifiers }) => {
  const tarball = inject("tarballs")[id];
  const installed = join(inject("project"), "node_modules", name);
  const shipped = async () =>
    (await run(installed, ["tar", "-tzf", tarball])).match(/(?<=^package\/).+/gm);

  test("passes publint, suggestions included", async () => {
    const pack = { tarball: Uint8Array.from(readFileSync(tarball)).buffer };
    const { messages, pkg } = await publint({ pack, strict: true });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  if (specifiers.length > 0) {
    test("passes are-the-types-wrong", async () => {
      const command = [ATTW, tarball, "--no-definitely-typed", "--no-color"];
      expect(await run(installed, command, { timeoutMs: 120_000 })).toContain("No problems found");
    });
  }

  test("ships its build, README and licence, and nothing else", async () => {
    const built = /^dist\/([\w-]+\.(c?js|d\.c?ts)$|inspector\/|templates\/)/;
    const others = (await shipped()).filter((path) => !built.test(path) && path !== "CHANGELOG.md");
    expect(others.sort()).toEqual(["LICENSE", "README.md", "package.json"]);
  });

  test("declares every package that it imports", async () => {
    const manifest = readManifest(installed);
    const dependencies = { ...manifest.dependencies, ...manifest.peerDependencies };
    const undeclared = (await shipped())
      .filter((path) => /^dist\/[^/]+$/.test(path))
      .map((path) => readFileSync(join(installed, path), "utf8"))
      .flatMap((code) => ts.preProcessFile(code, true, true).importedFiles)
      .map(({ fileName }) => /^(@[^/]+\/)?[^/]+/.exec(fileName)[0])
      .filter((used) => used !== "." && !isBuiltin(used) && !(used in dependencies));
    expect(undeclared).toEqual([]);
  });
});
