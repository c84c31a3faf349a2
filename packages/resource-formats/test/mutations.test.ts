import fc from "fast-check";
import { expect, test } from "vitest";
import * as formats from "../src/index.ts";
import * as files from "./fixtures.ts";

const { join, json, utf8 } = files;
const SETTINGS = { seed: 20_251, numRuns: 1500 };

function expectResultOrRefusal(read) {
  try {
    read();
  } catch (error) {
    if (!(error instanceof formats.FormatError)) throw error;
    expect(error.message).not.toMatch(/\p{Cc}/u);
  }
}

const edits = fc.array(
  fc.record({
    at: fc.noBias(fc.nat()),
    remove: fc.constantFrom(0, 1, 1, 4, 30, Infinity),
    insert: fc.oneof(
      fc.uint8Array({ maxLength: 4 }),
      fc.constantFrom("\xff\xff\xff\xff", "\n", ":", "-", '"', "[", "1e999", "\x1b", "ID3\x04"),
    ),
  }),
  { minLength: 1, maxLength: 4 },
);

function mutate(bytes, list) {
  for (const { at, remove, insert } of list) {
    const start = at % (bytes.length + 1);
    bytes = join(bytes.subarray(0, start), insert, bytes.subarray(start + remove));
  }
  return bytes;
}

const small = files.FRAMES.mpeg25;

test.for([
  ["readTexture", files.png({ color: 3 })],
  ["readSound", join(files.id3v2([1, 2]), files.infoFrame("Xing", 3, small), files.mp3(3, small))],
  ["readAtlas", utf8(files.OLD_ATLAS)],
  ["readAtlas", utf8(files.TWO_PAGE_ATLAS)],
  ["readSkeleton", files.skeleton()],
  ["readCharacter", formats.writeCharacter(files.character())],
  ["readAnimation", formats.writeAnimation({ characterId: 1, json: json(files.WAVE) })],
])("%s gives a result or a FormatError for mutated bytes", ([reader, bytes]) => {
  formats[reader](bytes);
  const holds = (list) => expectResultOrRefusal(() => formats[reader](mutate(bytes, list)));
  fc.assert(fc.property(edits, holds), SETTINGS);
});

test("so does a PNG whose mutated header has a right checksum", () => {
  const header = files.pngHeader().subarray(8, -4);
  const rest = files.png().subarray(33);
  const holds = (list) => {
    const bytes = join(files.PNG_SIGNATURE, files.chunk("IHDR", mutate(header, list)), rest);
    expectResultOrRefusal(() => formats.readTexture(bytes));
  };
  fc.assert(fc.property(edits, holds), SETTINGS);
});

test("so does a character with any JSON value in any place of its skeleton", () => {
  const attachments = { head: { type: "mesh", path: "head", sequence: { count: 0, digits: 1 } } };
  const text = formats.readText(files.skeleton({}, attachments));
  const placesIn = (parent) =>
    Object.keys(parent).flatMap((key) => [
      [parent, key],
      ...(typeof parent[key] === "object" ? placesIn(parent[key]) : []),
    ]);
  const holds = (index, value) => {
    const skeleton = JSON.parse(text);
    const places = placesIn(skeleton);
    const [parent, key] = places[index % places.length];
    parent[key] = value;
    const parts = { ...files.character(), animation: json(skeleton) };
    expectResultOrRefusal(() => formats.writeCharacter(parts));
  };
  fc.assert(fc.property(fc.noBias(fc.nat()), fc.jsonValue({ maxDepth: 2 }), holds), SETTINGS);
});
