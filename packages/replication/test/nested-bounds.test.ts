// A few bytes from the other end must not stand for much work or memory.
import { BitReader, BitWriter } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { field } from "../src";
import { codecOf } from "../src/definition/codec-of.ts";
import { readNested } from "../src/format/plain/nested-reading.ts";
import { PieceAssembly } from "../src/receive/piece-assembly.ts";

const malformed = expect.objectContaining({ code: "BAD_MESSAGE" });

function readerOf(write) {
  const writer = new BitWriter();
  write(writer);
  return new BitReader(writer.finish());
}

test("splices cannot add many places that no item fills", () => {
  const codec = codecOf("cells", field.array(field.bool(), { maxLength: 2 ** 24 - 1 }));
  const addAndRemove = (places) =>
    readerOf((writer) => {
      writer.bool(true);
      writer.varUint(1);
      writer.bool(false);
      for (const counts of [
        [0, places],
        [places, 0],
      ]) {
        writer.uint(1, 1 + 2 + 24);
        for (const count of counts) {
          writer.uint(3, 2);
          writer.varUint(count);
        }
      }
      writer.uint(0, 2);
    });
  expect(readNested(addAndRemove(64), codec).patch([], 0)).toEqual([]);
  expect(() => readNested(addAndRemove(65), codec).patch([], 0)).toThrow(malformed);
});

test("a length that lies runs into the end of its message", () => {
  const codec = codecOf("cells", field.array(field.bool(), { maxLength: 2 ** 24 - 1 }));
  const reader = readerOf((writer) => writer.uint(2 ** 24 - 1, 32));
  expect(() => codec.read(reader)).toThrow(expect.objectContaining({ code: "TRUNCATED" }));
});

test("JSON that would outgrow its field when it is passed on is refused", () => {
  const codec = codecOf("look", field.json({ maxBytes: 10 }));
  expect(codec.read(readerOf((writer) => writer.text("1e9")))).toBe(1e9);
  expect(() => codec.read(readerOf((writer) => writer.text("1e20")))).toThrow(malformed);
});

test("only a version's last piece may be short, and all agree on their count", () => {
  const assembly = new PieceAssembly();
  const add = (index, count, length) =>
    assembly.add({ id: 1, transfer: 1, index, count, bytes: new Uint8Array(length) });
  expect(add(1, 2, 5)).toBeUndefined();
  expect(() => add(0, 2, 247)).toThrow(malformed);
  expect(() => add(0, 3, 248)).toThrow(malformed);
  expect(add(0, 2, 248)).toHaveLength(253);
});
