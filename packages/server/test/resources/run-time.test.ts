import { readAnimation, readCharacter, writeCharacter } from "@rask/resource-formats";
import { expect, test } from "vitest";
import { ResourceShelf } from "../../src/resources/resource-store.ts";
import {
  character,
  folderOf,
  HERO,
  json,
  mp3,
  png,
  refusalOf,
  served,
  skeleton,
  TWO_PAGE_ATLAS,
  utf8,
  WAVE,
} from "./folders.ts";

function observed(limits = {}) {
  const shelf = new ResourceShelf(limits);
  const changes = [];
  shelf.onChange(({ name, id }, removed) => changes.push([removed ? "-" : "+", name, id]));
  return { shelf, changes };
}

test("adding, replacing and deleting notify, and the same bytes again do not", () => {
  const { shelf, changes } = observed();
  shelf.set("a.png", png(), { id: 1 });
  shelf.set("a.png", png());
  shelf.set("a.png", png({ width: 2 }));
  shelf.set("a.png", png(), { id: 2 });
  expect([shelf.delete("a.png"), shelf.delete("a.png"), shelf.size]).toEqual([true, false, 0]);
  expect(changes.map(([sign, , id]) => sign + id)).toEqual(["+1", "+1", "-1", "+2", "-2"]);
  expect(shelf.byId(1) ?? shelf.byId(2)).toBeUndefined();
});

test("the type follows the name unless it is given, and the bytes are copied", () => {
  const { shelf } = observed();
  const bytes = Buffer.from("level");
  const level = shelf.set("level.bin", bytes);
  bytes.fill(0);
  expect(level).toMatchObject({ type: 257, data: utf8("level") });
  expect(shelf.set("a.MP3", mp3()).type).toBe(4);
  expect(shelf.set("avatar", png(), { type: "texture" }).type).toBe(2);
  expect(shelf.set("raw.png", bytes, { type: 257 }).type).toBe(257);
});

test("a character comes as files or whole, and new JSON keeps its atlas", () => {
  const { shelf } = observed();
  const { animation, ...files } = character();
  const { data } = shelf.set("a.json", animation, files);
  expect(data).toEqual(writeCharacter(character()));
  expect(shelf.set("b", data, { type: "character" }).data).toEqual(data);

  const edited = skeleton({ animations: WAVE });
  expect(readCharacter(shelf.set("a.json", edited).data)).toEqual({ ...files, animation: edited });
});

test("further pages come first and stay as long as their character", () => {
  const { shelf } = observed();
  const set = () =>
    shelf.set("x/a.json", skeleton(), { atlas: utf8(TWO_PAGE_ATLAS), texture: png() });
  expect(refusalOf(set)).toMatch(/^MISSING_PAGE.*x\/hero_2.png/);
  const page = shelf.set("x/hero_2.png", png());
  expect(set().pages[1]).toEqual({ name: "hero_2.png", id: page.id });
  expect(refusalOf(() => shelf.delete(page.name))).toMatch(/^RESOURCE_IN_USE.*x\/a.json/);
  expect(refusalOf(() => shelf.set(page.name, png(), { id: 1 }))).toMatch(/^RESOURCE_IN_USE/);
});

test("an animation is checked against its character, which it remembers", async () => {
  const { shelf } = observed();
  await served(folderOf(HERO), {}, shelf);
  const { data } = shelf.set("wave", json(WAVE), { character: "hero/hero.json" });
  expect(readAnimation(data).characterId).toBe(shelf.get("hero/hero.json").id);
  expect(shelf.set("copy", data, { type: "animation" }).data).toEqual(data);
  const wag = json({ wag: { bones: { tail: {} } } });
  expect(refusalOf(() => shelf.set("wave", wag))).toMatch(/^INVALID_SKELETON: wave:.*"tail"/);
});

test.for([
  [/^TRUNCATED: a.png: /, "a.png", png().subarray(0, 20)],
  [/^INVALID_ATLAS/, "a.atlas", utf8("x")],
  [/^RESOURCE_TOO_LARGE/, "a.bin", new Uint8Array(1001)],
  [/^ID_COLLISION: b.png.*a.png/, "b.png", png(), { id: 1 }],
  [/^INVALID_NAME/, "../a.png", png()],
  [/^INVALID_NAME/, "", png()],
  [/^INVALID_ARGUMENT/, "a.bin", "text"],
  [/^INVALID_ARGUMENT/, "a.png", png(), { id: 2 ** 32 }],
  [/^INVALID_ARGUMENT/, "a.png", png(), { type: "image" }],
  [/^MISSING_ATLAS/, "a.json", skeleton(), { type: "character" }],
  [/^MISSING_CHARACTER/, "wave", json(WAVE), { character: "a.png" }],
])("a refused set changes nothing: %s", ([cause, ...call]) => {
  const { shelf, changes } = observed({ maxResourceBytes: 1000 });
  const good = shelf.set("a.png", png(), { id: 1 });
  expect(refusalOf(() => shelf.set(...call))).toMatch(cause);
  expect([...shelf]).toEqual([good]);
  expect(changes).toHaveLength(1);
});

test("what game code set before the folder was loaded stays", async () => {
  const { shelf } = observed();
  const own = shelf.set("a.png", png({ width: 9 }));
  await served(folderOf({ "a.png": png() }), {}, shelf);
  expect(shelf.get("a.png")).toBe(own);
});
