import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { readAnimation, readCharacter } from "@rask/resource-formats";
import { createServer } from "@rask/server";
import { expect, test, vi } from "vitest";
import { requireSamples } from "../../../../test/support/requirements.ts";
import {
  BINARY_SKELETON,
  DRAGONBONES,
  folderOf,
  HERO,
  json,
  mp3,
  NEW_ATLAS,
  png,
  served,
  settings,
  skeleton,
  utf8,
  WAVE,
  write,
} from "./folders.ts";

const onLinux = test.runIf(process.platform === "linux");

const load = async (folder, limits = {}) => (await served(folder, limits)).shelf;

const typesIn = async (folder) =>
  Object.fromEntries([...(await load(folder))].map(({ name, type }) => [name, type]));

async function problemsIn(folder, limits = {}) {
  const error = await load(folder, limits).catch((error) => error);
  expect(error.code).toBe("BAD_RESOURCES");
  return error.problems.map(({ file, code, message }) => `${file} ${code} ${message}`);
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("a folder as people keep it gives its resources and nothing else", async () => {
  const folder = folderOf({
    ...HERO,
    "Sol éclairé.PNG": png(),
    "sounds/step 1.Mp3": mp3(),
    "ui/ui.atlas.txt": NEW_ATLAS,
    "ui/hero.png": png(),
    "ui/ui.json": "{ libGDX: skin }",
    "hero/hero.skel": BINARY_SKELETON,
    "hero/hero_ske.json": DRAGONBONES,
    "enemies.json": json({ skeleton: { health: 3 }, bones: 2 }),
    ...{ ".DS_Store": "x", "._a.png": "x", "__MACOSX/a.png": "x", ".git/a.png": "x" },
    ...{ "LICENSE.txt": "x", "art.psd": "x", "empty.json": "" },
  });
  expect(await typesIn(folder)).toEqual({
    "hero/hero.json": 3,
    "hero/hero_2.png": 2,
    "Sol éclairé.PNG": 2,
    "sounds/step 1.Mp3": 4,
    "ui/ui.atlas.txt": 257,
    "ui/hero.png": 2,
  });
});

test("a character holds its first page and points to the others", async () => {
  const shelf = await load(folderOf(HERO));
  const hero = shelf.get("hero/hero.json");
  expect(readCharacter(hero.data).texture).toEqual(png());
  expect(hero.hash).toEqual(new Uint8Array(createHash("sha256").update(hero.data).digest()));
  expect(hero.pages).toEqual([
    { name: "hero.png", id: hero.id },
    { name: "hero_2.png", id: shelf.get("hero/hero_2.png").id },
  ]);
  expect(shelf.byId(hero.id)).toBe(hero);
});

test("skeletons share the only atlas, whatever its name and its page's case", async () => {
  const files = { "a.json": skeleton(), "b.json": skeleton(), "all.atlas.txt": NEW_ATLAS };
  const folder = folderOf({ ...files, "Hero.PNG": png() });
  expect(await typesIn(folder)).toEqual({ "a.json": 3, "b.json": 3 });

  write(folder, { "a.atlas": NEW_ATLAS });
  expect(await problemsIn(folder)).toEqual(matching(/^b.json AMBIGUOUS_ATLAS.*a.atlas or all/));
});

test("an id is the start of the name's SHA-256, however its accents are stored", async () => {
  const shelf = await load(folderOf({ "abc.png": png(), "e\u0301.png": png() }));
  const digest = createHash("sha256").update("\u00e9.png").digest("hex");
  const expected = { name: "\u00e9.png", id: parseInt(digest.slice(0, 8), 16) };
  expect(shelf.get("e\u0301.png")).toMatchObject(expected);
});

onLinux("two spellings of one name are refused", async () => {
  const folder = folderOf({ "e\u0301.png": png(), "\u00e9.png": png() });
  expect(await problemsIn(folder)).toEqual(matching(/NAME_COLLISION/));
});

test("resources.json sets ids, pairs files, names others and ignores some", async () => {
  const folder = folderOf({
    ...{ "hero.json": skeleton(), "packed/all.atlas": NEW_ATLAS, "packed/hero.png": png() },
    ...{ "wave.json": json(WAVE), "levels/1.json": "[]", "font.ttf": "x", "drafts/a.png": "x" },
    ...settings(
      {
        "hero.json": { id: 7, atlas: "packed\\all.atlas" },
        "wave.json": { character: "hero.json" },
        "./levels/1.json": {},
        "font.ttf": { id: 0 },
      },
      { ignore: ["drafts/"] },
    ),
  });
  const types = { "hero.json": 3, "wave.json": 256, "levels/1.json": 257, "font.ttf": 257 };
  expect(await typesIn(folder)).toEqual(types);
  const shelf = await load(folder);
  expect(shelf.byId(0).data).toEqual(utf8("x"));
  expect(readAnimation(shelf.get("wave.json").data).characterId).toBe(7);
});

test.for([
  [/^resources.json INVALID_SETTINGS.*"version"/, { files: {} }],
  [/^resources.json UNSUPPORTED_VERSION/, { version: 2 }],
  [/^resources.json INVALID_SETTINGS.*unknown key "file"/, { version: 1, file: {} }],
  [/^resources.json INVALID_SETTINGS.*"id"/, { version: 1, files: { "a.png": { id: -1 } } }],
  [/^resources.json INVALID_SETTINGS.*"type"/, { version: 1, files: { "a.png": { type: "x" } } }],
  [/^resources.json INVALID_SETTINGS.*pattern/, { version: 1, ignore: ["*.png"] }],
  [/^resources.json OUTSIDE_FOLDER/, { version: 1, files: { "x/../../secret": {} } }],
  [/^resources.json OUTSIDE_FOLDER/, { version: 1, files: { "/secret": {} } }],
  [/^c.bin FILE_NOT_FOUND/, { version: 1, files: { "c.bin": {} } }],
  [/^A.png FILE_NOT_FOUND.*as a.png/, { version: 1, files: { "A.png": {} } }],
  [/^a.png MISSING_CHARACTER/, { version: 1, files: { "a.png": { character: "x.json" } } }],
  [/^b.png ID_COLLISION.*a.png/, { version: 1, files: { "a.png": { id: 1 }, "b.png": { id: 1 } } }],
])("a mistake in resources.json is named: %s", async ([problem, content]) => {
  const folder = folderOf({ "a.png": png(), "b.png": png(), "resources.json": json(content) });
  expect(await problemsIn(folder)).toEqual(matching(problem));
});

test("every bad file is reported at once, and nothing is loaded", async () => {
  const folder = folderOf({
    ...HERO,
    "hero/hero.json": skeleton({}, { sword: {} }),
    "a.png": png().subarray(0, 40),
    "b.mp3": "OggS\0",
    "c_ske.json": DRAGONBONES,
    "d.skel": BINARY_SKELETON,
    "e.json": skeleton().subarray(0, 99),
    "f.json": skeleton(),
    ...{ "g/1.json": skeleton(), "g/2.json": skeleton(), "g/g.atlas": NEW_ATLAS },
  });
  expect(await problemsIn(folder)).toEqual(
    matching(
      /^a.png TRUNCATED/,
      /^b.mp3 WRONG_FORMAT.*Ogg/,
      /^c_ske.json WRONG_FORMAT.*DragonBones/,
      /^d.skel WRONG_FORMAT.*binary Spine/,
      /^e.json TRUNCATED/,
      /^f.json MISSING_ATLAS/,
      /^g\/g.atlas MISSING_PAGE.*"hero.png"/,
      /^hero\/hero.json MISSING_REGION.*"sword".*hero.atlas does not have/,
    ),
  );
  const server = createServer({ resources: folder });
  await expect(server.listen()).rejects.toThrow(/8 problems:\n {2}a.png: the PNG ends/);
  expect(server.resources.size).toBe(0);
});

test("a missing folder, or a file in its place, has a code of its own", async () => {
  const folder = folderOf({ "a.png": png() });
  for (const name of ["nowhere", "a.png"]) {
    await expect(load(join(folder, name))).rejects.toMatchObject({ code: "FOLDER_NOT_FOUND" });
  }
});

test("sizes are checked before reading, and a huge stray file is skipped", async () => {
  const folder = folderOf({ "huge.png": "", "log.json": "[" });
  // Sparse, and more than one array can hold: reading either would fail in another way.
  for (const name of ["huge.png", "log.json"]) truncateSync(join(folder, name), 2 ** 33);
  expect(await problemsIn(folder)).toEqual(matching(/^huge.png RESOURCE_TOO_LARGE/));
  expect(await problemsIn(folderOf(HERO), { maxTextureSide: 4 })).toEqual(
    matching(/^hero\/hero_2.png TEXTURE_TOO_LARGE/),
  );
});

onLinux("no link, and no atlas page, leads out of the folder", async () => {
  const folder = folderOf({
    ...{ "../assets-private/hero.png": png(), "x/x.json": skeleton() },
    "x/x.atlas": NEW_ATLAS.replace("hero", "../../assets-private/hero"),
    ...settings({ ".hidden/hero.png": {} }),
  });
  symlinkSync("../assets-private/hero.png", join(folder, "a.png"));
  symlinkSync("../assets-private/hero.png", join(folder, "stray.txt"));
  for (const name of ["b", ".hidden"]) symlinkSync("../assets-private", join(folder, name));
  expect(await problemsIn(folder)).toEqual(
    matching(/^.hidden\/hero.png OUTSIDE/, /^a.png OUTSIDE/, /^b OUTSIDE/, /^x\/x.atlas OUTSIDE/),
  );
});

onLinux("links inside the folder are followed, and loops end", async () => {
  const folder = folderOf({ "a/1.png": png(), "b/2.png": png() });
  const links = { "a/up": "..", "a/b": "../b", "b/a": "../a", "c.png": "a/1.png", self: "self" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  symlinkSync(folder, join(folder, "../current"));
  const names = Object.keys(await typesIn(join(folder, "../current"))).sort();
  expect(names).toEqual(["a/1.png", "a/b/2.png", "b/2.png", "b/a/1.png", "c.png"]);
});

onLinux("a pipe, a dead link and a link to itself are refused without a wait", async () => {
  const folder = folderOf();
  execFileSync("mkfifo", [join(folder, "a.png")]);
  symlinkSync("gone", join(folder, "b.png"));
  symlinkSync("c.png", join(folder, "c.png"));
  expect(await problemsIn(folder)).toEqual(
    matching(/^a.png UNREADABLE/, /^b.png FILE_NOT_FOUND/, /^c.png UNREADABLE.*itself/),
  );
});

onLinux("neither a name nor a file's content can steer a terminal", async () => {
  const folder = folderOf({ "\x1b[2J\n\u202e.png": png(), "a.atlas": `${NEW_ATLAS}\x9b2J\x07` });
  const error = await load(folder).catch((error) => error);
  expect(error.problems.map(({ code }) => code)).toEqual(["INVALID_NAME", "INVALID_ATLAS"]);
  expect(error.message.split("\n")).toHaveLength(3);
  expect(error.message.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
});

test("public exports load as they are", async (context) => {
  const folder = requireSamples(context, "assets/character");
  expect(await typesIn(join(folder, "Thief"))).toEqual({ "Thief.json": 3 });
  expect(await typesIn(join(folder, "ship-3.8"))).toEqual({ "ship.json": 3 });
  expect((await load(join(folder, "alien-4.2"))).get("alien.json").pages).toHaveLength(5);
  expect(await problemsIn(folder)).toEqual(matching(/_ske.json WRONG_FORMAT.*DragonBones/));
});

test("a large file is checked on another thread, and refused there like a small one", async () => {
  const regions = Array.from({ length: 3000 }, (_, n) => `r${n}\nbounds: 0, 0, 1, 1\n`).join("");
  const folder = folderOf({ ...HERO, "hero/hero.atlas": `${HERO["hero/hero.atlas"]}${regions}` });
  const decoded = vi.spyOn(TextDecoder.prototype, "decode");
  const { shelf, warnings } = await served({ folder });
  const longest = Math.max(...decoded.mock.calls.map(([bytes]) => bytes.length));
  decoded.mockRestore();
  expect([longest < regions.length, warnings]).toEqual([true, []]);
  expect(readCharacter(shelf.get("hero/hero.json").data).atlas.length).toBeGreaterThan(60_000);

  write(folder, { "hero/hero.atlas": `${HERO["hero/hero.atlas"]}${regions}cut` });
  expect(await problemsIn(folder)).toEqual(matching(/^hero\/hero.atlas INVALID_ATLAS line 60\d\d/));
});
