import { execFileSync } from "node:child_process";
import { symlinkSync, truncateSync } from "node:fs";
import { join as joinPath } from "node:path";
import { readCharacter } from "@rask/resource-formats";
import { createServer, inspectResources } from "@rask/server";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  BINARY_SKELETON,
  DRAGONBONES,
  folderOf,
  HERO,
  join,
  JPEG,
  mp3,
  NEW_ATLAS,
  png,
  served,
  settings,
  skeleton,
  utf8,
} from "./folders.ts";

const onLinux = test.runIf(process.platform === "linux");
const typesOf = (shelf) => Object.fromEntries([...shelf].map(({ name, type }) => [name, type]));
const namesOf = (shelf) => Object.keys(typesOf(shelf)).sort();
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
const filesNamed = (...names) => Object.fromEntries(names.map((name) => [name, "x"]));

test("every file is served under its own name, a character's parts too", async () => {
  const others = { "maps/1.json": "{}", "a.ogg": "OggS\0", LICENSE: "", "x/resources.json": "[]" };
  const files = { ...HERO, ...others, "step.mp3": mp3() };
  const { shelf, warnings } = await served({ folder: folderOf({ ...files, ...settings({}) }) });
  expect(typesOf(shelf)).toEqual({
    ...{ "hero/hero.json": 3, "hero/hero.atlas": 257, "hero/hero.png": 2, "hero/hero_2.png": 2 },
    ...{ "maps/1.json": 257, "a.ogg": 257, LICENSE: 257, "x/resources.json": 257, "step.mp3": 4 },
  });
  for (const { name, type, data } of shelf) {
    expect(type === 3 ? readCharacter(data).animation : data).toEqual(join(files[name]));
  }
  expect(warnings).toEqual([]);
});

test("a folder given as a string warns once of what it skips, even without a logger", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  for (const files of [{ "a.png": png(), ".DS_Store": "x" }, filesNamed("a.ogg", "b.glb")]) {
    const server = createServer({ resources: folderOf(files) });
    await server.listen();
    await server.close();
  }
  expect(warn.mock.calls).toEqual([matching(/^Skipped 2 files .*a\.ogg.*\{ folder: .*--all/)]);
});

test("ignore takes globs, folders, and names that only look like globs", async () => {
  const kept = ["a1.txt", "art/a.txt", "deep/b.tmp", "drafts.txt", "keep.txt"];
  const ignored = ["a.psd", "art/b.psd", "drafts/x/a.txt", "a[2].txt", "b (1).txt", "b.tmp"];
  const more = ["old/a.txt", "e\u0301/a.txt", "art/C.PSD", "top/a", "win/a.bak", "v (1)/a.bak"];
  const folder = folderOf(filesNamed(...kept, ...ignored, ...more));
  const ignore = ["**/*.psd", "drafts", "a[2].txt", "b (1).txt", "*.tmp", "./old/", "\u00e9/**"];
  ignore.push("/top", "win\\*.bak", "v (1)/*.bak", "!keep.txt");
  const { shelf, warnings } = await served({ folder, ignore });
  expect(namesOf(shelf)).toEqual(kept);
  expect(warnings).toEqual(
    matching(/deep\/b.tmp: it is served.*"\*\*\/\*.tmp"/, /negates nothing/),
  );
});

onLinux("what is ignored stays private under the name of a link above it", async () => {
  const files = filesNamed("art/v2/a.txt", "art/v2/secret/b.txt", "art/v2/c.txt");
  const folder = folderOf({ ...files, ...settings({}, { ignore: ["art/v2/c.txt"] }) });
  const links = { current: "art/v2", "c.txt": "art/v2/c.txt", "settings.txt": "resources.json" };
  for (const [name, to] of Object.entries(links)) symlinkSync(to, joinPath(folder, name));
  const { shelf } = await served({ folder, ignore: ["art/v2/secret"] });
  expect(namesOf(shelf)).toEqual(["art/v2/a.txt", "current/a.txt"]);
});

onLinux("nothing leads to a hidden, ignored or outside file", async () => {
  const folder = folderOf({
    ...filesNamed(".env", ".git/config", "x/Thumbs.db", "x/desktop.ini", "Icon\r", "../secret"),
    ...{ "ok.txt": "x", ".hidden/hero.png": png(), "drafts/a.txt": "x", "hero.json": skeleton() },
    "hero.atlas": NEW_ATLAS.replace("hero", ".hidden/hero"),
    ...settings({ ".env": {}, "drafts/a.txt": { type: "file" } }),
  });
  const links = { env: ".env", git: ".git", draft: "drafts/a.txt", out: "../secret", up: ".." };
  for (const [name, to] of Object.entries(links)) symlinkSync(to, joinPath(folder, name));
  symlinkSync("ok.txt", joinPath(folder, "same.txt"));
  symlinkSync("gone", joinPath(folder, "dead"));
  execFileSync("mkfifo", [joinPath(folder, "pipe")]);

  const { shelf, warnings } = await served({ folder, ignore: ["drafts"] });
  expect(typesOf(shelf)).toEqual({
    ...{ "hero.atlas": 257, "hero.json": 257, "ok.txt": 257, "same.txt": 257 },
  });
  expect(warnings.map((warning) => warning.split(/:? /)[1]).sort()).toEqual(
    [".env", "drafts/a.txt", "hero.json", "dead", "pipe", ...Object.keys(links)].sort(),
  );
});

test("what an engine may still load is served as a plain file, with a warning", async () => {
  const files = {
    "alone/hero.json": skeleton(),
    "binary.skel": BINARY_SKELETON,
    "cut.json": skeleton().subarray(0, 99),
    "dragon_ske.json": DRAGONBONES,
    "laya.atlas": utf8('{ "frames": {} }'),
    "photo.png": JPEG,
    "voice.mp3": join("RIFF....WAVE"),
    "webp/a.json": skeleton(),
  };
  const webp = { "webp/a.atlas": NEW_ATLAS.replace(".png", ".webp"), "webp/hero.webp": "x" };
  const { shelf, warnings } = await served({ folder: folderOf({ ...files, ...webp }) });
  for (const [name, data] of Object.entries(files)) {
    expect(shelf.get(name)).toMatchObject({ type: 257, data });
  }
  expect(warnings.map((warning) => warning.split(/:? /)[1]).sort()).toEqual(Object.keys(files));
  expect(warnings).toContainEqual(expect.stringMatching(/photo.png: this is a JPEG.*plain file/));
});

test.for([
  ["a.png", png().subarray(0, 40), "TRUNCATED"],
  ["a.png", join(png().subarray(0, 20), "x", png().subarray(21)), "BAD_CHECKSUM"],
  ["a.png", "version https://git-lfs.github.com/spec/v1", "WRONG_FORMAT"],
  ["a.png", "OggS\0", "WRONG_FORMAT"],
  ["a.mp3", "no sound at all", "WRONG_FORMAT"],
  ["hero/hero.png", png().subarray(0, 40), "TRUNCATED"],
])("a damaged %s still stops the start", async ([file, bytes, code]) => {
  await expect(served({ folder: folderOf({ ...HERO, [file]: bytes }) })).rejects.toMatchObject({
    code: "BAD_RESOURCES",
    problems: [{ file, code }],
  });
});

test("two names whose hashes give one id are both served", async () => {
  const folder = folderOf(filesNamed("tile-23287.txt", "tile-34876.txt"));
  const { shelf } = await served({ folder });
  expect(shelf.get("tile-34876.txt").id).toBe(shelf.get("tile-23287.txt").id + 1);
});

test("a folder past a limit is refused by its name, before any file is read", async () => {
  const folder = folderOf(filesNamed("a/1.png", "a/2.png", "b/3.png"));
  await expect(served({ folder }, { maxFolderFiles: 4 })).rejects.toMatchObject({
    code: "FOLDER_TOO_LARGE",
    message: expect.stringContaining(
      `${folder}: it has more files and folders than maxFolderFiles`,
    ),
  });
  truncateSync(joinPath(folder, "a/2.png"), 2 ** 31);
  await expect(served({ folder })).rejects.toThrow(/maxFolderBytes \(1073741824\).*a\/2.png/);
  const { problems } = await inspectResources({ folder });
  expect(problems).toMatchObject([{ file: folder, code: "FOLDER_TOO_LARGE" }]);
});

test.for([[{}], [{ folder: "a", ignores: [] }], [{ folder: "a", ignore: "*.psd" }], [["a"]], [7]])(
  "resources: %j is refused at once",
  ([resources]) => {
    expect(() => createServer({ resources })).toThrow(
      expect.objectContaining({ code: "BAD_OPTION" }),
    );
  },
);
