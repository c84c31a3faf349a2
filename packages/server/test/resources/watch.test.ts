import { renameSync, rmSync, utimesSync, watch } from "node:fs";
import { join } from "node:path";
import { readTexture } from "@rask/resource-formats";
import { expect, onTestFinished, test, vi } from "vitest";
import { sourceOf } from "../../src/resources/folder/option.ts";
import { readFolder } from "../../src/resources/folder/reading.ts";
import {
  folderOf,
  HERO,
  JPEG,
  mp3,
  png,
  served,
  settings,
  skeleton,
  WAVE,
  write,
} from "./folders.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, watch: vi.fn(fs.watch) };
});

async function watched(files, optionOf = (folder) => folder) {
  const folder = folderOf({ ...files, "mark.png": png() });
  const { shelf, warnings, ...more } = await served(optionOf(folder));
  const changes = [];
  const reports = [];
  shelf.onChange(({ name }, removed) => {
    if (name !== "mark.png") changes.push(`${removed ? "-" : "+"}${name}`);
  });
  const stop = more.folder.watch((error) => reports.push(`${error.code} ${error.message}`));
  onTestFinished(stop);

  let width = 1;
  /** Waits for a later save to arrive, and returns the changes up to it. */
  async function settle() {
    write(folder, { "mark.png": png({ width: ++width }) });
    await expect.poll(() => readTexture(shelf.get("mark.png").data).width).toBe(width);
    return changes.splice(0);
  }
  await settle();
  const save = (files) => write(folder, files);
  return { folder, shelf, changes, reports, warnings, stop, settle, save };
}

test("saved, added and deleted files notify, and unchanged ones do not", async () => {
  const { folder, save, settle, reports } = await watched({ ...HERO, "a.png": png() });
  save({ ...HERO, "a.png": png({ width: 2 }), "b.mp3": mp3(), "notes.txt": "x" });
  expect(await settle()).toEqual(["+a.png", "+b.mp3"]);
  save({ "hero/hero.png": png({ width: 2 }) });
  expect(await settle()).toEqual(["+hero/hero.json"]);
  save({ "hero/hero_2.png": png() });
  rmSync(join(folder, "a.png"));
  expect(await settle()).toEqual(["-a.png", "+hero/hero_2.png"]);
  expect(reports).toEqual([]);
});

test("saving by rename works time after time", async () => {
  const { folder, save, changes } = await watched({ "x/a.png": png() });
  for (let width = 2; width <= 4; width++) {
    save({ "x/a.png.tmp": png({ width }) });
    renameSync(join(folder, "x/a.png"), join(folder, "x/a.png~"));
    renameSync(join(folder, "x/a.png.tmp"), join(folder, "x/a.png"));
    await expect.poll(() => changes).toEqual(Array(width - 1).fill("+x/a.png"));
  }
});

test("a subfolder that is new, or made anew, is watched too", async () => {
  const { folder, save, changes } = await watched({});
  for (let width = 1; width <= 4; width++) {
    if (width === 3) rmSync(join(folder, "x"), { recursive: true });
    save({ "x/y/a.png": png({ width }) });
    await expect.poll(() => changes).toEqual(Array(width).fill("+x/y/a.png"));
  }
});

test.for([
  ["a.png", png({ width: 2 }), "a.png"],
  ["a.mp3", mp3(9), "a.mp3"],
  ["level.json", Buffer.from("[1, 2, 3]"), "level.json"],
  ["hero/hero.json", skeleton({ animations: WAVE }), "hero/hero.json"],
  ["hero/hero.png", png({ width: 2 }), "hero/hero.json"],
  ["hero/hero_2.png", png({ width: 2 }), "hero/hero_2.png"],
  ["hero/hero.atlas", Buffer.from(`\n${HERO["hero/hero.atlas"]}`), "hero/hero.json"],
])("a half-written %s keeps the last good one, with one report", async ([file, whole, name]) => {
  const plain = { "a.png": png(), "a.mp3": mp3(), "level.json": "[]" };
  const { save, settle, reports } = await watched({
    ...HERO,
    ...plain,
    ...settings({ "level.json": {} }),
  });
  save({ [file]: whole.subarray(0, -5) });
  expect([await settle(), await settle()]).toEqual([[], []]);
  expect(reports).toEqual([expect.stringContaining(` ${file}: `)]);
  save({ [file]: whole });
  expect(await settle()).toEqual([`+${name}`]);
});

test("a character outlasts an emptied skeleton and a deleted page", async () => {
  const { folder, save, settle, reports } = await watched(HERO);
  rmSync(join(folder, "hero/hero_2.png"));
  expect(await settle()).toEqual([]);
  save({ "hero/hero.json": "{" });
  expect(await settle()).toEqual([]);
  expect(reports.map((report) => report.split(" ")[0])).toEqual(["MISSING_PAGE", "TRUNCATED"]);
});

test("a broken resources.json leaves the last one in force, and a new id moves", async () => {
  const { shelf, save, settle, reports } = await watched({ a: "a", ...settings({ a: { id: 1 } }) });
  save({ "resources.json": '{ "version": 1,' });
  expect(await settle()).toEqual([]);
  expect(reports).toEqual([expect.stringMatching(/^TRUNCATED resources.json/)]);
  save(settings({ a: { id: 2 } }));
  expect(await settle()).toEqual(["-a", "+a"]);
  expect([shelf.byId(1), shelf.byId(2).name]).toEqual([undefined, "a"]);
});

test("a colliding id leaves its holder in place", async () => {
  const { shelf, save, reports } = await watched({ a: "a", b: "b", ...settings({ b: { id: 1 } }) });
  save(settings({ a: { id: 1 }, b: { id: 1 } }));
  await expect.poll(() => reports).toEqual([expect.stringMatching(/^ID_COLLISION/)]);
  expect(shelf.byId(1).name).toBe("b");
});

test("the whole folder can go and come back", async () => {
  const { folder, shelf, save, settle, reports } = await watched({ "a.png": png() });
  renameSync(folder, `${folder}-old`);
  await expect.poll(() => reports).toEqual([expect.stringMatching(/^FOLDER_NOT_FOUND/)]);
  expect(shelf.size).toBe(2);
  save({ "b.png": png() });
  expect(await settle()).toEqual(["-a.png", "+b.png"]);
});

test("game code's version stands until the file itself changes", async () => {
  const { shelf, save, settle } = await watched({ "a.png": png() });
  const own = shelf.set("a.png", png({ width: 9 }));
  await settle();
  expect(shelf.get("a.png")).toBe(own);
  save({ "a.png": png({ width: 2 }) });
  await settle();
  expect(shelf.get("a.png").data).toEqual(png({ width: 2 }));
});

test("an old file is not read again, and one saved unchanged is not held twice", async () => {
  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
  onTestFinished(() => later.mockRestore());
  const folder = folderOf({ ...HERO, "old.png": png({ width: 3 }), "same.mp3": mp3() });
  const earlier = await readFolder(sourceOf(folder), {});
  write(folder, { "same.mp3": mp3(), "hero/hero.png": png({ width: 200 }) });
  utimesSync(join(folder, "same.mp3"), 1, 1);
  const { entries } = await readFolder(sourceOf(folder), {}, { earlier });

  const kept = (name, part) => part(entries.get(name)) === part(earlier.entries.get(name));
  expect(kept("old.png", (entry) => entry.facts)).toBe(true);
  expect(kept("same.mp3", (entry) => entry.resource.data)).toBe(true);
  expect(kept("hero/hero.json", (entry) => entry.resource.data)).toBe(false);
});

test("stopping lets go of every watch", async () => {
  const watches = () => process.getActiveResourcesInfo().filter((kind) => kind === "FSEventWrap");
  const { stop } = await watched(HERO);
  expect(watches()).not.toEqual([]);
  stop();
  await expect.poll(watches).toEqual([]);
});

test("a folder's watch stays open from one reading to the next", async () => {
  const { save, settle } = await watched({ "x/a.png": png() });
  watch.mockClear();
  save({ "x/a.png": png({ width: 2 }), "y/b.png": png() });
  await settle();
  await settle();
  expect(watch.mock.calls.map(([path]) => path.at(-1))).toEqual(["y"]);
});

test("with every file served, a change reaches each resource that holds it", async () => {
  const { save, settle, reports, warnings } = await watched(HERO, (folder) => ({ folder }));
  save({ "hero/hero.png": png({ width: 2 }), "a.ogg": "x", "photo.png": JPEG, ".env": "x" });
  expect(await settle()).toEqual(["+hero/hero.png", "+photo.png", "+a.ogg", "+hero/hero.json"]);
  save({ "hero/hero.json": skeleton().subarray(0, 99), "hero/hero.atlas": "hero.png\nhe" });
  expect([await settle(), await settle()]).toEqual([[], []]);
  expect(reports.map((report) => report.split(" ")[0])).toEqual(["INVALID_ATLAS", "TRUNCATED"]);
  expect(warnings).toEqual([expect.stringContaining("photo.png")]);
});
