import { expect, test } from "vitest";
import { readSkeleton } from "../src/index.ts";
import { BINARY_SKELETON, DRAGONBONES, join, json, refusalOf, skeleton } from "./fixtures.ts";

test("Spine 4.2 gives bones, slots, skins and animations, with Spine's defaults", () => {
  expect(readSkeleton(skeleton())).toMatchObject({
    spineVersion: "4.2.33",
    bones: [
      { name: "root", parent: undefined, x: 0, y: 0, rotation: 0, scaleX: 1, scaleY: 1 },
      { name: "neck", parent: "root", y: 20.5, rotation: 90 },
    ],
    slots: [{ name: "face", bone: "neck", attachment: "head" }],
    skins: [{ name: "default", attachments: [{ slot: "face", type: "region", region: "head" }] }],
    animations: [{ name: "nod", durationSeconds: 0.5 }],
  });
});

test("skins as an object, in a file without a version, read like skins as an array", () => {
  const skins = { default: { face: { head: { width: 14, height: 16 } } } };
  const old = readSkeleton(skeleton({ skeleton: undefined, skins }));
  expect(old.spineVersion).toBeUndefined();
  expect(old.skins).toEqual(readSkeleton(skeleton()).skins);
});

test("an attachment's region is its path, else its name, else its key", () => {
  const attachments = {
    a: { type: "mesh", path: "by path", name: "unused" },
    b: { type: "linkedmesh", name: "by name" },
    c: {},
    d: { type: "boundingbox" },
  };
  const regions = readSkeleton(skeleton({}, attachments)).skins[0].attachments.map((a) => a.region);
  expect(regions).toEqual(["by path", "by name", "c", undefined]);
});

test.for([
  [/^WRONG_FORMAT.*DragonBones.*export with the type Spine/, DRAGONBONES],
  [/^WRONG_FORMAT.*\.skel.*export JSON/, BINARY_SKELETON],
  [/^WRONG_FORMAT.*\.skel/, join("\x1c", "h".repeat(27), "\x073.8.99\0")],
  [/^WRONG_FORMAT.*without "bones"/, json({ level: 1 })],
  [/^INVALID_SKELETON.*parent "a"/, skeleton({ bones: [{ name: "a", parent: "a" }] })],
  [/^INVALID_SKELETON.*"y" of bone "a"/, skeleton({ bones: [{ name: "a", y: null }] })],
  [/^INVALID_SKELETON.*twice/, skeleton({ bones: [{ name: "a" }, { name: "a" }] })],
  [/^INVALID_SKELETON.*"x" of bone "a"/, skeleton({ bones: [{ name: "a", x: "1" }] })],
  [/^INVALID_SKELETON.*on bone "neck"/, skeleton({ bones: [{ name: "root" }] })],
  [/^INVALID_SKELETON.*fills slot "face"/, skeleton({ slots: [] })],
  [
    /^INVALID_SKELETON.*moves bone "tail"/,
    skeleton({ animations: { a: { bones: { tail: {} } } } }),
  ],
])("a refusal gives its cause: %s", ([cause, bytes]) => {
  expect(refusalOf(() => readSkeleton(bytes))).toMatch(cause);
});

test("in Spine 4.3, the keys of a draw order folder count toward the duration", () => {
  const keys = [{}, { time: 1.25, offsets: [{ slot: "face", offset: 0 }] }];
  const exported = (slots) =>
    skeleton({
      skeleton: { spine: "4.3.23" },
      constraints: [{ type: "slider", name: "look", animation: "turn" }],
      animations: {
        turn: { slider: { look: { time: [{ time: 0.5 }] } }, drawOrderFolder: [{ slots, keys }] },
      },
    });
  expect(readSkeleton(exported(["face"])).animations[0].durationSeconds).toBe(1.25);
  expect(refusalOf(() => readSkeleton(exported(["tail"])))).toMatch(/^INVALID_SKELETON.*"tail"/);
});
