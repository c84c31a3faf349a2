import { expect, test } from "vitest";
import { readAtlas, readJson, readSkeleton, readText } from "../src/index.ts";
import { join, refusalOf, skeleton, TWO_PAGE_ATLAS, utf8 } from "./fixtures.ts";

const utf16 = (text) => Buffer.from(text, "utf16le");

test.for([
  ["a byte order mark", (text) => utf8(`\ufeff${text}`)],
  ["CR LF", (text) => utf8(text.replaceAll("\n", "\r\n"))],
  ["CR", (text) => utf8(text.replaceAll("\n", "\r"))],
  ["blank lines and spaces", (text) => utf8(`\n${text.replaceAll("\n", " \n\n")}\n\n`)],
  ["UTF-16 LE", (text) => utf16(`\ufeff${text}`)],
  ["UTF-16 BE", (text) => utf16(`\ufeff${text}`).swap16()],
  ["UTF-16 LE without a mark", utf16],
  ["UTF-16 BE without a mark", (text) => utf16(text).swap16()],
])("a file saved with %s reads like a clean one", ([, save]) => {
  const atlas = TWO_PAGE_ATLAS.replace("head", "tête 🎩");
  expect(readAtlas(save(atlas))).toEqual(readAtlas(utf8(atlas)));
  const spine = readText(skeleton()).replaceAll("neck", "nuque é");
  expect(readSkeleton(save(spine))).toEqual(readSkeleton(utf8(spine)));
});

test("a legacy code page is not guessed at", () => {
  expect(refusalOf(() => readText(join("a\r\nt\xeate")))).toMatch(/^INVALID_TEXT: line 2.*UTF-8/);
});

test("nesting counts brackets outside strings, up to the limit", () => {
  const nested = (depth) => utf8(`${"[".repeat(depth)}"[[\\"[["${"]".repeat(depth)}`);
  expect(readJson(nested(64)).flat(64)).toEqual(['[["[[']);
  expect(refusalOf(() => readJson(nested(65)))).toMatch(/^JSON_TOO_DEEP.*maxJsonDepth \(64\)/);
  expect(refusalOf(() => readJson(nested(3), { maxJsonDepth: 2 }))).toMatch(/^JSON_TOO_DEEP/);
});

test("millions of empty objects are refused before they are built", () => {
  const bytes = utf8(`[${"{},".repeat(2 ** 22)}0]`);
  expect(refusalOf(() => readJson(bytes))).toMatch(/^RESOURCE_TOO_LARGE.*4194304 arrays/);
});

test("broken JSON gives its line, and cut JSON says that it is cut", () => {
  expect(refusalOf(() => readJson(utf8('{\n"a": 1,\n}')))).toMatch(/^INVALID_JSON.*line 3/);
  const withNaN = readText(skeleton()).replace("20.5", "NaN");
  expect(refusalOf(() => readJson(utf8(withNaN)))).toMatch(/line 13: Unexpected token 'N'\. /);
  expect(refusalOf(() => readJson(utf8(`\n// note\n${withNaN}`)))).toMatch(/line 2: /);
  const whole = skeleton();
  for (let length = 0; length < whole.length; length++) {
    expect(refusalOf(() => readJson(whole.subarray(0, length)))).toMatch(/^TRUNCATED/);
  }
});
