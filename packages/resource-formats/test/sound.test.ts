import { expect, test } from "vitest";
import { readSound } from "../src/index.ts";
import { FRAMES, id3v2, infoFrame, join, mp3, png, refusalOf } from "./fixtures.ts";

const FIVE_FRAMES = {
  sampleRate: 44_100,
  channels: 2,
  durationSeconds: (5 * 1152) / 44_100,
  mpegVersion: 1,
  truncated: false,
};
const id3v1 = join("TAG", new Uint8Array(125));
const junk = join([0, 0xff, 0xfb, 0x90, 0, 0xff, 0xff], "ID3 junk");

test.for([
  ["mpeg2Mono", { mpegVersion: 2, sampleRate: 24_000, channels: 1, durationSeconds: 0.24 }],
  ["mpeg25", { mpegVersion: 2.5, sampleRate: 8000, channels: 2, durationSeconds: 0.72 }],
])("%s frames hold 576 samples", ([name, facts]) => {
  const bytes = join(infoFrame("Xing", 10, FRAMES[name]), mp3(10, FRAMES[name]));
  expect(readSound(bytes)).toEqual({ ...facts, truncated: false });
});

test.for([
  ["a constant bit rate", mp3(5)],
  ["a variable bit rate without a header", join(mp3(2), mp3(2, FRAMES.mpeg1Low), mp3(1))],
  ["a Xing header", join(infoFrame("Xing", 5), mp3(5))],
  ["an Info header", join(infoFrame("Info", 5), mp3(5))],
  ["a VBRI header", join(infoFrame("VBRI", 5), mp3(5))],
  ["two ID3v2 tags that hold what looks like sound", join(id3v2(mp3(4)), id3v2(mp3(4)), mp3(5))],
  ["APE and ID3v1 tags", join(mp3(5), "APETAGEX", new Uint8Array(24), id3v1)],
  ["junk before and after", join(id3v2([0]), junk, mp3(5), junk)],
  ["a tag in the middle", join(mp3(2), id3v2(mp3(4)), mp3(3))],
  ["a line feed after it", join(mp3(5), "\n")],
])("five frames are five frames with %s", ([, bytes]) => {
  expect(readSound(bytes)).toEqual(FIVE_FRAMES);
});

test.for([1, 2])("a click of %i frames is a sound, whatever follows it", (count) => {
  for (const tail of ["", "\n", id3v1, new Uint8Array(64)]) {
    expect(readSound(join(mp3(count), tail)).durationSeconds).toBe((count * 1152) / 44_100);
  }
});

test("a cut file says so, and lasts as long as what is left", () => {
  const cut = { ...FIVE_FRAMES, truncated: true };
  expect(readSound(join(infoFrame("Xing", 900), mp3(5)))).toEqual(cut);
  expect(readSound(mp3(5).subarray(0, -100))).toEqual(cut);
});

test.for([
  [/^WRONG_FORMAT.*WAV/, join("RIFF\0\0\0\0WAVEfmt ", mp3(5))],
  [/^WRONG_FORMAT.*Ogg/, join("OggS\0\x02")],
  [/^WRONG_FORMAT.*AAC/, join(id3v2([0]), [0xff, 0xf1, 0x50, 0x80, 0, 0x1f, 0xfc])],
  [/^WRONG_FORMAT.*M4A/, join("\0\0\0\x20ftypM4A ")],
  [/^WRONG_FORMAT.*Layer II/, mp3(5, FRAMES.layer2)],
  [/^WRONG_FORMAT.*PNG/, png()],
  [/^WRONG_FORMAT.*no MP3 frames/, Uint8Array.from({ length: 4096 }, (_, i) => i)],
  [/^TRUNCATED/, id3v2(new Uint8Array(100)).subarray(0, 50)],
  [/^TRUNCATED/, infoFrame("Xing", 5)],
  [/^TRUNCATED/, mp3(1).subarray(0, 100)],
])("a refusal gives its cause: %s", ([cause, bytes]) => {
  expect(refusalOf(() => readSound(bytes))).toMatch(cause);
});
