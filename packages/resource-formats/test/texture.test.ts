import { expect, test } from "vitest";
import { readTexture } from "../src/index.ts";
import { chunk, join, png, PNG_SIGNATURE, pngHeader, refusalOf, u32be } from "./fixtures.ts";

const COLORS = [
  [0, "gray", [1, 2, 4, 8, 16]],
  [2, "rgb", [8, 16]],
  [3, "indexed", [1, 2, 4, 8]],
  [4, "gray-alpha", [8, 16]],
  [6, "rgba", [8, 16]],
];
const pixels = chunk("IDAT", [1]);
const end = chunk("IEND");
const file = (...chunks) => join(PNG_SIGNATURE, ...chunks);

test.for(COLORS)("colour type %i reads at its own depths and no other", ([color, name, depths]) => {
  for (const depth of [1, 2, 3, 4, 8, 16]) {
    for (const interlace of [0, 1]) {
      const read = () => readTexture(png({ color, depth, interlace }));
      const facts = { bitDepth: depth, colorType: name, interlaced: interlace === 1 };
      if (depths.includes(depth)) expect(read()).toMatchObject(facts);
      else expect(refusalOf(read)).toMatch(/^INVALID_PNG.*bit depth/);
    }
  }
});

test("a view at an odd offset, with bytes after IEND, reads like the file alone", () => {
  const bytes = join("x", png({ width: 300, height: 2 }), "\n").subarray(1);
  expect(readTexture(bytes)).toMatchObject({ width: 300, height: 2 });
});

test("every cut is reported as a cut, and every changed byte is noticed", () => {
  const whole = png();
  for (let at = 0; at < whole.length; at++) {
    expect(refusalOf(() => readTexture(whole.subarray(0, at)))).toMatch(/^TRUNCATED/);
    expect(refusalOf(() => readTexture(whole.with(at, whole[at] ^ 1)))).not.toBe("accepted");
  }
});

test.for([
  [/^INVALID_PNG.*IHDR/, file(pixels, end)],
  [/^INVALID_PNG.*no image data/, file(pngHeader(), end)],
  [/^INVALID_PNG.*no PLTE/, file(pngHeader({ color: 3 }), pixels, end)],
  [/^INVALID_PNG.*apart/, file(pngHeader(), pixels, chunk("tEXt"), pixels, end)],
  [/^INVALID_PNG.*unexpected ABCD/, file(pngHeader(), chunk("ABCD"), pixels, end)],
  [/^INVALID_PNG.*0x1/, file(pngHeader({ width: 0 }), pixels, end)],
  [/^INVALID_PNG.*as text/, join("\x89PNG\n\x1a\n", pngHeader())],
  [/^BAD_CHECKSUM.*IDAT/, file(pngHeader(), pixels.with(8, 2), end)],
  [/^TRUNCATED/, file(pngHeader(), u32be(0xffffffff), "IDAT", end)],
  [/^TEXTURE_TOO_LARGE.*maxTextureSide \(16384\)/, file(pngHeader({ height: 16_385 }))],
  [/^WRONG_FORMAT.*JPEG/, join("\xff\xd8\xff\xe0")],
  [/^WRONG_FORMAT.*CgBI/, file(chunk("CgBI", [0]))],
  [/^WRONG_FORMAT.*git lfs pull/, join("version https://git-lfs.github.com/spec/v1\n")],
  [/^INVALID_ARGUMENT/, "hero.png"],
])("a refusal gives its cause: %s", ([cause, bytes]) => {
  expect(refusalOf(() => readTexture(bytes))).toMatch(cause);
});

test("limits can be set, and a file at a limit passes", () => {
  const bytes = png({ width: 8 });
  const withLimits = (limits) => refusalOf(() => readTexture(bytes, limits));
  expect(withLimits({ maxTextureSide: 8, maxResourceBytes: bytes.length })).toBe("accepted");
  expect(withLimits({ maxTextureSide: 7 })).toMatch(/^TEXTURE_TOO_LARGE/);
  expect(withLimits({ maxResourceBytes: bytes.length - 1 })).toMatch(/^RESOURCE_TOO_LARGE/);
  expect(withLimits({ maxTextureSide: NaN })).toMatch(/^INVALID_ARGUMENT/);
});
