import fc from "fast-check";
import { expect, test } from "vitest";
import { BitReader, BitWriter } from "../src";

const coded = (code) => expect.objectContaining({ code });
const call = (method, values) => values.map((value) => [method, value]);
const calls = fc.array(
  fc.oneof(
    call("bool", fc.boolean()),
    call("float32", fc.float()),
    call("varUint", fc.maxSafeNat()),
    call("varInt", fc.integer()),
    call("bytes", fc.uint8Array({ maxLength: 200 })),
    call("text", fc.string({ unit: "binary" })),
    fc
      .nat(32)
      .chain((bits) => fc.integer({ min: 0, max: 2 ** bits - 1 }).map((n) => ["uint", n, bits])),
  ),
  { maxLength: 40 },
);

test("bits are packed lowest first", () => {
  const writer = new BitWriter();
  writer.bool(true);
  writer.uint(0b101, 3);
  writer.uint(0xabc, 12);
  writer.varUint(300);
  expect([...writer.finish()]).toEqual([0xcb, 0xab, 0xac, 0x02]);
});

test("any values come back, also when copied from another writer to any bit position", () => {
  const [source, writer] = [new BitWriter(), new BitWriter()];
  const property = fc.property(calls, fc.nat(31), (values, shift) => {
    source.reset();
    source.uint(1, 1 + ((7 * shift) % 32));
    const start = source.bitLength;
    for (const [method, ...args] of values) source[method](...args);
    const bits = source.bitLength - start;
    source.bool(true);
    source.align();

    writer.reset();
    writer.uint(0, shift);
    writer.append(source, start, bits);
    const reader = new BitReader(Uint8Array.of(0xff, ...writer.finish()), 1);
    reader.uint(shift);
    for (const [method, value, width] of values) expect(reader[method](width)).toEqual(value);
    reader.end();
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test("values that do not fit are refused", () => {
  const writer = new BitWriter();
  for (const write of [
    () => writer.uint(8, 3),
    () => writer.uint(-1, 32),
    () => writer.uint(0, 33),
    () => writer.varUint(0.5),
    () => writer.varInt(0.5),
    () => writer.float32(1e39),
    () => writer.append(new BitWriter(), 0, 1),
  ]) {
    expect(write).toThrow(coded("OUT_OF_RANGE"));
  }
  expect(writer.bitLength).toBe(0);
});

test("input that lies is refused", () => {
  const read = (...bytes) => new BitReader(Uint8Array.from(bytes));
  expect(() => read(1).uint(9)).toThrow(coded("TRUNCATED"));
  expect(() => read(0xff, 0xff, 0xff, 0xff, 0x7f).bytes()).toThrow(coded("TRUNCATED"));
  expect(() => read(...Array(20).fill(0x80)).varUint()).toThrow(coded("OUT_OF_RANGE"));
  expect(() => read(1, 0xff).text()).toThrow(coded("INVALID_STRING"));
  expect(() => read(0).end()).toThrow(coded("TRAILING_BYTES"));
});
