// Numbers in few bits when they are small. docs/protocol.md describes them under "Codes".
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import { bitsFor } from "../../definition/field-codec.ts";

/** After this many zeros the number follows as a `varUint`, so that a wild one is not twice as long. */
const ESCAPE = 8;
/** The highest order, so that a code's bits fit a small integer. */
export const MAX_ORDER = 22;
/** The order of a group's count and first id. */
export const COUNT_ORDER = 3;

function zerosOf(value: number, order: number): number {
  return value >= 2 ** 30 ? ESCAPE : bitsFor((value >>> order) + 1) - 1;
}

/** An Exp-Golomb code. A higher `order` lengthens small numbers and shortens large ones. */
export function writeCode(writer: BitWriter, value: number, order: number): void {
  const zeros = zerosOf(value, order);
  if (zeros >= ESCAPE) {
    writer.uint(0, ESCAPE);
    return writer.varUint(value);
  }
  const rest = value - (((1 << zeros) - 1) << order);
  if (2 * zeros + order < 30) return writer.uint((2 * rest + 1) << zeros, 2 * zeros + 1 + order);
  writer.uint(1 << zeros, zeros + 1);
  writer.uint(rest, zeros + order);
}

export function codeBits(value: number, order: number): number {
  const zeros = zerosOf(value, order);
  if (zeros < ESCAPE) return 2 * zeros + 1 + order;
  return ESCAPE + (value >= 2 ** 32 ? 64 : 8 * Math.ceil(bitsFor(value) / 7));
}

export function readCode(reader: BitReader, order: number): number {
  for (let zeros = 0; zeros < ESCAPE; zeros++) {
    if (reader.bool()) return (((1 << zeros) - 1) << order) + reader.uint(zeros + order);
  }
  return reader.varUint();
}

/** 0, -1, 1, -2 become 0, 1, 2, 3. */
export function unsigned(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value;
}

export function readSigned(reader: BitReader, order: number): number {
  const value = readCode(reader, order);
  return value % 2 ? -(value + 1) / 2 : value / 2;
}
