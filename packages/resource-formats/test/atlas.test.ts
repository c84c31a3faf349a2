import { expect, test } from "vitest";
import { readAtlas } from "../src/index.ts";
import { NEW_ATLAS, OLD_ATLAS, refusalOf, TWO_PAGE_ATLAS, utf8 } from "./fixtures.ts";

const read = (text) => readAtlas(utf8(text));

test.for([
  ["old", OLD_ATLAS],
  ["new", NEW_ATLAS],
])("the %s grammar gives rotation, trimming, indices and nine-patches", ([, text]) => {
  const { pages, regions } = read(text);
  expect(pages).toEqual([
    { name: "hero.png", width: 64, height: 32, premultipliedAlpha: false, scale: 1 },
  ]);
  expect(regions).toEqual([
    {
      ...{ name: "head", page: "hero.png", x: 2, y: 4, width: 10, height: 12, degrees: 90 },
      ...{ offsetX: 1, offsetY: 3, originalWidth: 14, originalHeight: 16, index: -1 },
    },
    {
      ...{ name: "left arm", page: "hero.png", x: 20, y: 4, width: 6, height: 8, degrees: 0 },
      ...{ offsetX: 0, offsetY: 0, originalWidth: 6, originalHeight: 8, index: 2 },
      split: [1, 2, 3, 4],
    },
  ]);
});

test("regions belong to the page above them, with or without a blank line or a size", () => {
  for (const text of [TWO_PAGE_ATLAS, TWO_PAGE_ATLAS.replace("\n\n", "\n")]) {
    expect(read(text).regions.map(({ page }) => page)).toEqual([
      "hero.png",
      "hero.png",
      "hero_2.png",
    ]);
  }
  const { pages } = read("a.png\npma: true\nscale: 0.5\nx\nbounds:0,0,1,1\n");
  expect(pages).toEqual([{ name: "a.png", premultipliedAlpha: true, scale: 0.5 }]);
});

test("any name is kept, and keys that a tool added are passed over", () => {
  const names = ["🥈", "keycap, 1", "ui:button", ":smile:", "icon.png", "__proto__", "size"];
  const body = names.map((name) => `${name}\nbounds:0,0,1,1\norigin:3,4\n`).join("");
  expect(read(`a.png\nsize:1,1\n${body}`).regions.map(({ name }) => name)).toEqual(names);
});

test.for([
  [/^INVALID_ATLAS: line 5: "bounds" needs 4/, NEW_ATLAS.replace("2, 4, 10, 12", "2, 4, 10")],
  [/^INVALID_ATLAS: line 7: "rotate"/, NEW_ATLAS.replace("90", "left")],
  [/^INVALID_ATLAS: line 12: region "cut" has no position/, `${NEW_ATLAS}cut`],
  [/^INVALID_ATLAS: line 9: "head" has "bounds" twice/, NEW_ATLAS.replace("left arm\n", "")],
  [/^INVALID_ATLAS: line 1.*before any page/, "head\nbounds:0,0,1,1"],
  [/^INVALID_ATLAS.*no regions/, "hero.png\nsize: 1,1"],
  [/^INVALID_ATLAS.*4096/, "x".repeat(5000)],
  [/^WRONG_FORMAT.*JSON/, '{ "frames": {} }'],
  [/^WRONG_FORMAT.*XML/, "<?xml version='1.0'?>"],
  [/^INVALID_ATLAS.*"\\u001b\[2J"/, `${NEW_ATLAS}\x1b[2J`],
])("a refusal gives its cause: %s", ([cause, text]) => {
  expect(refusalOf(() => read(text))).toMatch(cause);
});

test("spaces belong to a region's name, unless an editor has padded the page's name too", () => {
  const names = (text) => read(text).regions.map(({ name }) => name);
  const spaced = NEW_ATLAS.replace("head", "head ");
  expect(names(spaced)).toEqual(["head ", "left arm"]);
  expect(names(spaced.replaceAll("\n", "\r\n"))).toEqual(["head ", "left arm"]);
  expect(names(NEW_ATLAS.replaceAll("\n", "  \n"))).toEqual(["head", "left arm"]);
});
