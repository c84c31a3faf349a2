// An entry with whole values, as every format has it. See "The server's state" in docs/protocol.md.
import { BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import { PACKET_FIELD_BYTES } from "../../definition/shape.ts";
import type { ReadonlyEntity } from "../../world/frame.ts";
import { GONE, type PieceHead, WHOLE } from "../downlink.ts";
import { writeNested } from "./nested-writing.ts";

/** The largest entity that a packet has room for, with the longest header. */
export const MAX_ENTRY_BITS = 8 * PACKET_FIELD_BYTES + 128;

/** Nested fields are written for a peer that has frame `base`. */
export function writeEntity(
  writer: BitWriter,
  schema: Schema,
  entity: ReadonlyEntity,
  mask: number,
  base: number,
): void {
  const { shape, owner } = entity;
  writer.uint(shape.index, schema.typeBits);
  writer.bool((mask & WHOLE) !== 0);
  if (mask & WHOLE) {
    writer.bool(mask === GONE);
    if (mask === GONE) return;
    writer.varUint(owner ?? 0);
  }
  writer.uint(mask & ~WHOLE, shape.flagCount);
  for (let at = 0; at < shape.fields.length; at++) {
    if (mask & (1 << shape.fields[at]!.flag)) writeField(writer, entity, at, base);
  }
}

export function writeField(
  writer: BitWriter,
  entity: ReadonlyEntity,
  at: number,
  base: number,
): void {
  const { codec } = entity.shape.fields[at]!;
  if (codec.nesting) writeNested(writer, codec, entity.values[at], entity.nested(at), base);
  else codec.write(writer, entity.values[at]);
}

/** What `writeField` takes for each field of the mask. */
export function fieldBitsOf(entity: ReadonlyEntity, mask: number, base: number): number[] {
  const writer = new BitWriter();
  return entity.shape.fields.map(({ flag }, at) => {
    writer.reset();
    if (mask !== GONE && mask & (1 << flag)) writeField(writer, entity, at, base);
    return writer.bitLength;
  });
}

/** A piece stands where an entity with an empty mask would. */
export function writePiece(
  writer: BitWriter,
  schema: Schema,
  { shape, transfer, index, count, applied }: PieceHead,
  bytes: Uint8Array,
): void {
  writer.uint(shape.index, schema.typeBits);
  writer.uint(0, 1 + shape.flagCount);
  for (const number of [transfer, index, count]) writer.varUint(number);
  if (schema.input) writer.varUint(applied);
  writer.bytes(bytes);
}
