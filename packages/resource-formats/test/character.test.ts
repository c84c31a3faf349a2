import { expect, test } from "vitest";
import {
  readAnimation,
  readCharacter,
  readSkeleton,
  writeAnimation,
  writeCharacter,
} from "../src/index.ts";
import {
  character,
  join,
  json,
  NEW_ATLAS,
  refusalOf,
  skeleton,
  u32be,
  utf8,
  WAVE,
} from "./fixtures.ts";

test("a character is three little-endian lengths and three files, read back as views", () => {
  const parts = character();
  const files = [parts.texture, parts.atlas, parts.animation];
  const bytes = writeCharacter(parts);
  expect(bytes).toEqual(join(...files.map((file) => u32be(file.length).reverse()), ...files));

  const received = join("x", bytes, "\n").subarray(1);
  expect(readCharacter(received)).toEqual(parts);
  expect(readCharacter(received).atlas.buffer).toBe(received.buffer);
});

test("lengths that lie are refused", () => {
  const bytes = writeCharacter(character());
  expect(refusalOf(() => readCharacter(bytes.with(7, 0xff)))).toMatch(/^TRUNCATED/);
  expect(refusalOf(() => readCharacter(bytes.subarray(0, 11)))).toMatch(/^TRUNCATED/);
  expect(refusalOf(() => readCharacter(join(bytes, "x")))).toMatch(/^TRAILING_BYTES/);
  expect(refusalOf(() => readCharacter(join(bytes, "\n\n")))).toMatch(/^TRAILING_BYTES/);
  expect(refusalOf(() => readCharacter(bytes.with(30, 9)))).toMatch(/^BAD_CHECKSUM.*texture/);
});

test("the size limit counts the whole character", () => {
  const limits = { maxResourceBytes: writeCharacter(character()).length - 1 };
  expect(refusalOf(() => writeCharacter(character(), limits))).toMatch(/^RESOURCE_TOO_LARGE/);
});

test.for([
  [/^MISSING_REGION.*"sword"/, { sword: {} }],
  [/^MISSING_REGION.*"cape"/, { cloak: { type: "mesh", path: "cape" } }],
  [/^accepted/, { box: { type: "clipping" } }],
  [/^accepted/, { fire: { sequence: { count: 2, digits: 2 } } }],
  [/^MISSING_REGION.*"fire03"/, { fire: { sequence: { count: 1e9, digits: 2 } } }],
  [/^MISSING_REGION.*"fire00"/, { fire: { sequence: { count: 2, start: 0, digits: 2 } } }],
  [/^INVALID_SKELETON/, { fire: { sequence: { count: 2, digits: 1e9 } } }],
])("attachments are checked against the atlas: %s", ([result, attachments]) => {
  const atlas = utf8("a.png\nfire01\nbounds:0,0,1,1\nfire02\nbounds:0,0,1,1");
  const parts = { ...character(), atlas, animation: skeleton({}, attachments) };
  expect(refusalOf(() => writeCharacter(parts))).toMatch(result);
});

test("an animation is a version, its character's id and JSON", () => {
  const bytes = writeAnimation({ characterId: 0xf1020304, json: json(WAVE) });
  expect(bytes).toEqual(join([1, 0, 0, 0, 4, 3, 2, 0xf1], json(WAVE)));
  expect(readAnimation(join(bytes.with(2, 7), "\n"))).toMatchObject({
    majorVersion: 1,
    minorVersion: 7,
    characterId: 0xf1020304,
    animations: [{ name: "wave", durationSeconds: 0.75 }],
  });
  expect(refusalOf(() => readAnimation(bytes.with(0, 2)))).toMatch(/^UNSUPPORTED_VERSION.*2\.0/);
  expect(refusalOf(() => readAnimation(bytes.subarray(0, 7)))).toMatch(/^TRUNCATED/);
});

test("animations come alone, wrapped, in a whole export or in UTF-16", () => {
  const utf16 = Buffer.from(`\ufeff${JSON.stringify(WAVE)}`, "utf16le");
  for (const source of [json({ animations: WAVE }), skeleton({ animations: WAVE }), utf16]) {
    const received = join(writeAnimation({ characterId: 1, json: source }), "\n");
    expect(readAnimation(received).animations.map(({ name }) => name)).toEqual(["wave"]);
  }
});

test("an animation needs an id that fits, something to play, and its skeleton's bones", () => {
  const write = (changes) =>
    refusalOf(() => writeAnimation({ characterId: 1, json: json(WAVE), ...changes }));
  for (const characterId of [-1, 1.5, 2 ** 32, NaN, "1"]) {
    expect(write({ characterId })).toMatch(/^INVALID_ARGUMENT/);
  }
  expect(write({ json: json({}) })).toMatch(/^INVALID_SKELETON/);
  expect(write({ skeleton: readSkeleton(json({ bones: [] })) })).toMatch(/moves bone "neck"/);
});

test.for([
  ["head ", "head ", /^accepted/],
  ["head ", "head", /^accepted/],
  ["head", "head ", /^MISSING_REGION.*"head "/],
])("region %j against the attachment %j", ([region, attachment, result]) => {
  const atlas = utf8(NEW_ATLAS.replace("head", region));
  const animation = skeleton({}, { [attachment]: {} });
  expect(refusalOf(() => writeCharacter({ ...character(), atlas, animation }))).toMatch(result);
});
