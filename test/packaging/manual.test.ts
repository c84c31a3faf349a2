import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { publicPackages, root } from "../../scripts/public-packages.mjs";
import { startRedis } from "../support/redis.ts";
import { run } from "./support/commands.ts";
import { checkFragments } from "./support/fragments.ts";
import { pageOf, pagePaths } from "./support/pages.ts";
import { workFolder } from "./support/projects.ts";
import { runTogether } from "./support/together.ts";

const TESTED_ELSEWHERE = /^(docs\/(tutorial|prediction|turn-based)\.md|packages\/(demo|bench)\/)/;

const pages = pagePaths().map(pageOf);
const withExamples = pages.filter(({ path }) => !TESTED_ELSEWHERE.test(path));

async function environmentOf(context, blocks) {
  if (!blocks.some(({ text }) => /redis/i.test(text))) return {};
  return { REDIS_URL: (await startRedis(context)).url };
}

describe.for(withExamples.filter((page) => page.programs.length + page.files.length > 0))(
  "$path",
  ({ programs, files }) => {
    const saved = Object.fromEntries(files.map(({ name, text }) => [name, text]));

    for (const [index, program] of programs.entries()) {
      test(`program ${index + 1} runs to its end`, async (context) => {
        const contents = { ...saved, "example.js": program.text };
        const folder = await workFolder(context, inject("project"), contents);
        await run(folder, ["node", "example.js"], { env: await environmentOf(context, [program]) });
      });
    }

    const isImported = (name) => files.some(({ text }) => text.includes(`"./${name}"`));
    const mains = files.map(({ name }) => name).filter((name) => !isImported(name));
    if (mains.length === 0) return;
    test(`${mains.join(", then ")} run together`, async (context) => {
      expect(Object.keys(saved), "Two files share a name.").toHaveLength(files.length);
      const folder = await workFolder(context, inject("project"), saved);
      await runTogether(context, folder, mains, await environmentOf(context, files));
    });
  },
);

test.for([
  ["await new Promise(() => setInterval(() => {}, 1000));", "did not reach its end"],
  ["setInterval(() => {}, 1000);", "keeps running, and has no socket"],
  ['setImmediate(() => console.error("Late."));', "Late."],
])("a file of a page fails if it is %s", async ([text, fault], context) => {
  const folder = await workFolder(context, inject("project"), { "bad.js": text });
  await expect(runTogether(context, folder, ["bad.js"], {}, 3000)).rejects.toThrow(fault);
});

test.for(publicPackages().filter(({ specifiers }) => specifiers.length > 0))(
  "the README of $name has an example that runs",
  ({ id }) => {
    const { programs, files } = pageOf(`packages/${id}/README.md`);
    expect([...programs, ...files]).not.toEqual([]);
  },
);

test("the fragments agree with the published types", async (context) => {
  const fragments = withExamples.flatMap(({ path, fragments }) =>
    fragments.map(({ text }) => ({ path, text })),
  );
  const wrong = ["createServer({ roomSize: 8 });", "client.sendState({});", "room.create();"];
  const folder = await workFolder(context, inject("project"));
  const faults = await checkFragments(folder, [...wrong.map((text) => ({ text })), ...fragments]);

  expect(faults.splice(0, wrong.length).map((found) => found.length)).toEqual([1, 1, 1]);
  const named = faults.flatMap((found, n) => found.map((one) => `${fragments[n].path}: ${one}`));
  expect(named).toEqual([]);
});

test("every relative link leads to a file, and to a heading if it names one", () => {
  function resolves(from, link) {
    const [file, anchor] = decodeURIComponent(link).split("#");
    const path = file ? posix.join(posix.dirname(from), file) : from;
    if (!existsSync(join(root, path))) return false;
    return !anchor || !path.endsWith(".md") || pageOf(path).anchors.includes(anchor);
  }
  const relative = pages.flatMap(({ path, links }) =>
    links.filter((link) => !/^[a-z]+:/.test(link)).map((link) => [path, link]),
  );
  expect(relative).not.toEqual([]);
  expect(relative.filter(([path, link]) => !resolves(path, link))).toEqual([]);
});
