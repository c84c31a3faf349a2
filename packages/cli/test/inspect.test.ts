import { join } from "node:path";
import { expect, test } from "vitest";
import { folderOf, HERO, mp3, png, skeleton } from "../../server/test/resources/folders.ts";
import { inspectCommand } from "../src/inspect.ts";

async function inspect(...args) {
  let output = "";
  const command = inspectCommand().configureOutput({ writeOut: (text) => (output += text) });
  await command.parseAsync(args, { from: "user" });
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { output, status };
}

test("a folder shows each resource's id, type, size and facts", async () => {
  const { output, status } = await inspect(folderOf({ ...HERO, "a.mp3": mp3(), "art.psd": "x" }));
  expect(output).toMatch(/\d+ +sound +2085 .*a\.mp3 +\(0\.13 s, 44100 Hz, stereo\)/);
  expect(output).toMatch(/character .*hero\.json +\(Spine 4\.2\.33, bones 2, .*animations \[nod\]/);
  expect(output).toMatch(/texture .*hero_2\.png +\(8x1, 8-bit rgba\)/);
  expect(output).toMatch(/skipped .*art\.psd\n3 resources, 1 skipped, 0 refused\n$/);
  expect(status).toBe(0);
});

test("a skeleton brings its atlas and pages, and its bad neighbours do not count", async () => {
  const folder = folderOf({ ...HERO, "hero/bad.png": "x" });
  const { output, status } = await inspect(join(folder, "hero/hero.json"), "--json");
  expect(JSON.parse(output)).toMatchObject({
    resources: [
      { name: "hero.json", type: 3, typeName: "character", facts: { bones: 2 } },
      { name: "hero_2.png", type: 2, size: png({ width: 8 }).length, facts: { width: 8 } },
    ],
    problems: [],
  });
  expect(status).toBe(0);
});

test("refused files give status 1, and the good ones are still shown", async () => {
  const files = { "a.png": png(), "b.mp3": "OggS\0", "c.json": "{}", "d.psd": "x" };
  const folder = folderOf(files);
  const paths = [...Object.keys(files), "gone.png"].map((name) => join(folder, name));
  const { output, status } = await inspect(...paths, "--json");
  const { resources, problems } = JSON.parse(output);
  expect(resources.map(({ file }) => file)).toEqual(paths.slice(0, 1));
  expect(problems.map(({ file }) => file).sort()).toEqual(paths.slice(1));
  expect(status).toBe(1);
  expect((await inspect(paths[1])).output).toMatch(/b\.mp3: this is an Ogg.*\[WRONG_FORMAT\]/);
});

test("names inside a file reach the terminal escaped, and JSON readers unchanged", async () => {
  const name = "\x1b[2J\x9b\n";
  const folder = folderOf({ ...HERO, "hero/hero.json": skeleton({ animations: { [name]: {} } }) });
  expect((await inspect(folder)).output).toContain("[\\u001b[2J\\u009b\\u000a]");
  const { output } = await inspect(folder, "--json");
  expect(output.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(JSON.parse(output).resources[0].facts.animations).toEqual([name]);
});

test("--all takes every file but the ignored ones, and shows what it cannot check", async () => {
  const folder = folderOf({ ...HERO, "a.ogg": "x", "b.skel": "x", "art.psd": "x" });
  const { output, status } = await inspect(folder, "--all", "--ignore", "*.psd");
  expect(output).toMatch(/warning .*b\.skel: .*\n6 resources, 0 skipped, 0 refused\n$/);
  expect(status).toBe(0);
  expect((await inspect(join(folder, "a.ogg"), "--all")).output).toMatch(/file +1 .*a\.ogg/);
});
