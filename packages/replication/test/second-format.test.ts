// The second format's edges, which no honest peer reaches.
import { BitReader, BitWriter } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { field } from "../src";
import { codeBits, MAX_ORDER, readCode, writeCode } from "../src/format/v2/codes.ts";
import { v2Decoding } from "../src/internal-client.ts";
import { Audience, InputBuffer, Schema, v2Encoding, World } from "../src/internal-server.ts";

const schema = new Schema({ input: { jump: field.bool() } });

test("a code of any order gives its number back, in no more bits than were planned", () => {
  const numbers = Array.from({ length: 53 }, (_, bits) => [2 ** bits - 1, 2 ** bits]).flat();
  for (let order = 0; order <= MAX_ORDER; order++) {
    for (const number of numbers) {
      const writer = new BitWriter();
      writeCode(writer, number, order);
      expect(writer.bitLength).toBeLessThanOrEqual(codeBits(number, order));
      expect(readCode(new BitReader(writer.finish()), order)).toBe(number);
    }
  }
});

test("the highest number that a client can give an input does not break its packets", () => {
  const world = new World(schema, { maxEntities: 1, historyTicks: 0 });
  const audience = new Audience(world);
  const inputs = new InputBuffer(30);
  const [view, encoder] = [audience.add(1, inputs), audience.encoderOf(v2Encoding)];
  const decoder = v2Decoding.create(schema);
  inputs.add({ number: Number.MAX_SAFE_INTEGER, viewTick: 0, values: [true] });
  for (const tick of [1, 2]) {
    const writer = new BitWriter();
    inputs.take(tick);
    audience.publish(world.commit(tick));
    view.write(encoder, writer, 8000, false);
    expect(decoder.read(new BitReader(writer.finish())).input.applied).toBe(2 ** 48);
  }
});

test("a packet holds at most 256 inputs", () => {
  const inputs = Array.from({ length: 300 }, (_, at) => ({
    number: at + 1,
    viewTick: at,
    values: [true],
  }));
  const writer = new BitWriter();
  const read = () => v2Encoding.create(schema).readUplink(new BitReader(writer.finish()));
  expect(v2Decoding.create(schema).writeUplink(writer, { inputs }, 8000)).toBe(256);
  expect(read().inputs).toEqual(inputs.slice(0, 256));

  writer.reset();
  // No state, and an input with its number, its view and its field.
  for (const [value, bits] of [
    [0, 1],
    [1, 1],
    [1, 8],
    [0, 8],
    [1, 1],
  ])
    writer.uint(value, bits);
  for (let count = 0; count < 256; count++) writer.uint(0b011, 3);
  writer.bool(false);
  expect(read).toThrow(expect.objectContaining({ code: "BAD_MESSAGE" }));
});
