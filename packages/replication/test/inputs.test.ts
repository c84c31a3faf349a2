import { BitReader, BitWriter } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { field } from "../src";
import { Outbox, v1Decoding } from "../src/internal-client.ts";
import { InputBuffer, Schema, v1Encoding } from "../src/internal-server.ts";

const input = (number) => ({ number, viewTick: 0, values: [] });
const takeAll = (buffer) =>
  Array.from({ length: 99 }, (_, tick) => buffer.take(tick)?.number).filter(Boolean);

test("repeats are ignored, and an input far ahead only skips its own player's numbers", () => {
  const buffer = new InputBuffer(30);
  for (const number of [1, 2, 1, 2, 3, 1e12, 4]) buffer.add(input(number));
  expect(takeAll(buffer)).toEqual([1, 2, 3, 1e12]);
});

test("the server keeps two seconds of inputs and hands out one a tick", () => {
  const buffer = new InputBuffer(2);
  for (let number = 1; number <= 10; number++) buffer.add(input(number));
  expect([buffer.take(-5)?.number, buffer.take(-5)]).toEqual([7, undefined]);
  expect(takeAll(buffer)).toEqual([8, 9, 10]);
});

test("a packet carries the oldest unacknowledged inputs that fit, of the last two seconds", () => {
  const schema = new Schema({ input: { keys: field.bytes({ maxBytes: 300 }) } });
  const outbox = new Outbox(schema, 5);
  for (let count = 0; count < 12; count++) outbox.addInput({ keys: new Uint8Array(300) }, 0);
  const send = (arrived) => {
    const writer = new BitWriter();
    outbox.settle(outbox.write(v1Decoding.create(schema), writer, 1080 * 8), arrived);
    expect(outbox.inputsUnsent).toBe(true);
    return v1Encoding
      .create(schema)
      .readUplink(new BitReader(writer.finish()))
      .inputs.map(({ number }) => number);
  };
  expect([send(false), send(true), send(true)]).toEqual([
    [3, 4, 5],
    [3, 4, 5],
    [6, 7, 8],
  ]);
});
