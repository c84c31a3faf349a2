import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { requireSamples } from "../../../test/support/requirements.ts";
import { decode, decodeString, encode, encodedLength, encodeInto, encodeString } from "../src";

const hex = (text) => Uint8Array.from(Buffer.from(text, "hex"));
const coded = (code) => expect.objectContaining({ name: "ProtocolError", code });
const u32 = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const messages = fc.oneof(
  fc.record({ opcode: fc.constant(10), resourceType: u32, resourceId: u32, data: fc.uint8Array() }),
  fc.record({ opcode: fc.constantFrom(11, 128), x: fc.float(), y: fc.float(), status: u32 }),
  fc.record({ opcode: fc.constant(255), extOpcode: fc.nat(0xffff), payload: fc.uint8Array() }),
);

test("the worked examples are read and written byte for byte", (context) => {
  const vectors = JSON.parse(readFileSync(requireSamples(context, "vectors/wire.json"), "utf8"));
  for (const { hex: bytes, message } of vectors.frames) {
    for (const key of ["data", "payload"]) if (key in message) message[key] = hex(message[key]);
    expect(decode(hex(bytes))).toEqual(message);
    expect(encode(message)).toEqual(hex(bytes));
  }
  for (const { hex: bytes, code } of vectors.refused) {
    expect(() => decode(hex(bytes))).toThrow(coded(code));
  }
  for (const { text, hex: bytes } of vectors.strings) {
    expect(encodeString(text)).toEqual(hex(bytes));
    expect(decodeString(hex(bytes))).toBe(text);
  }
  for (const text of vectors.refusedStrings.encode) {
    expect(() => encodeString(text)).toThrow(coded("INVALID_STRING"));
  }
  for (const bytes of vectors.refusedStrings.decode) {
    expect(() => decodeString(hex(bytes))).toThrow(coded("TRUNCATED"));
  }
});

test("a state message is what a DataView reads, with zero padding", () => {
  const bytes = new Uint8Array(16).fill(0xee);
  encodeInto({ opcode: 128, x: 0.25, y: -7, status: 0x80000001 }, bytes);
  const view = new DataView(bytes.buffer);
  expect(view.getUint32(0, true)).toBe(128);
  expect([view.getFloat32(4, true), view.getFloat32(8, true)]).toEqual([0.25, -7]);
  expect(view.getUint32(12, true)).toBe(0x80000001);
});

test("padding is ignored on reading", () => {
  expect(decode(hex("ff0700aa01"))).toEqual({ opcode: 255, extOpcode: 7, payload: hex("01") });
  expect(decode(hex("0baabbcc" + "00".repeat(12)))).toEqual({ opcode: 11, x: 0, y: 0, status: 0 });
});

test("every message survives a round trip at any offset of a larger buffer", () => {
  const property = fc.property(messages, fc.nat(9), (message, offset) => {
    const buffer = new Uint8Array(encodedLength(message) + 12).fill(0xee);
    const length = encodeInto(message, buffer.subarray(1), offset);
    const frame = buffer.subarray(1 + offset, 1 + offset + length);
    expect(frame).toEqual(encode(message));
    expect(decode(frame)).toEqual(message);
    expect([buffer[offset], buffer[1 + offset + length]]).toEqual([0xee, 0xee]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("any bytes give a message of their length or a coded error", () => {
  const property = fc.property(
    fc.constantFrom(10, 11, 128, 255, 9),
    fc.uint8Array(),
    (op, rest) => {
      const bytes = Uint8Array.of(op, ...rest);
      let message;
      try {
        message = decode(bytes);
      } catch (error) {
        return ["TRUNCATED", "TRAILING_BYTES", "UNKNOWN_OPCODE"].includes(error.code);
      }
      return encodedLength(message) === bytes.length;
    },
  );
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

test("a payload is a view, and can be written back into its own buffer", () => {
  const bytes = hex("ff010000" + "0a0b0c0d0e" + "0000");
  const message = decode(bytes.subarray(0, 9));
  expect(message.payload.buffer).toBe(bytes.buffer);
  encodeInto(message, bytes, 2);
  expect(bytes.subarray(2)).toEqual(hex("ff0100000a0b0c0d0e"));
});

const state = { opcode: 11, x: 0, y: 0, status: 0 };
const resource = { opcode: 10, resourceType: 2, resourceId: 1, data: hex("") };
test.for([
  { ...state, status: -1 },
  { ...state, status: 2 ** 32 },
  { ...state, status: 1.5 },
  { ...state, status: NaN },
  { ...state, x: 1e39 },
  { ...state, y: "1" },
  { ...resource, resourceType: 2 ** 32 },
  { ...resource, resourceId: undefined },
  { ...resource, data: "text" },
  { opcode: 255, extOpcode: 65536, payload: hex("") },
  { opcode: 255, extOpcode: 1, payload: new Uint16Array(1) },
])("a value that does not fit is refused and nothing is written: %o", (message) => {
  const bytes = new Uint8Array(32);
  expect(() => encodeInto(message, bytes)).toThrow(coded("OUT_OF_RANGE"));
  expect(bytes).toEqual(new Uint8Array(32));
});

test("a short buffer, a bad offset and an unknown opcode are refused", () => {
  expect(() => encodeInto(state, new Uint8Array(16), 1)).toThrow(coded("BUFFER_TOO_SMALL"));
  expect(() => encodeInto(state, new Uint8Array(32), -1)).toThrow(coded("OUT_OF_RANGE"));
  expect(() => encode({ opcode: 12 })).toThrow(coded("UNKNOWN_OPCODE"));
});

test("strings survive a round trip and end where their top bit says", () => {
  const property = fc.property(fc.string({ unit: "binary-ascii", minLength: 1 }), (text) => {
    expect(decodeString(Uint8Array.of(0xff, ...encodeString(text), 0xff), 1)).toBe(text);
  });
  fc.assert(property, { seed: 3 });
  for (const text of ["", "é", "a😀"]) {
    expect(() => encodeString(text)).toThrow(coded("INVALID_STRING"));
  }
});
