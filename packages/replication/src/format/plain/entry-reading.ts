// An entry with whole values, as every format has it. See "The server's state" in docs/protocol.md.
import { BitReader } from "@rask/protocol-codec";
import type { FieldCodec } from "../../definition/field-codec.ts";
import { malformed } from "../../definition/game-error.ts";
import type { Schema } from "../../definition/schema.ts";
import type { Shape } from "../../definition/shape.ts";
import type { EntityUpdate, Piece } from "../downlink.ts";
import { readNested } from "./nested-reading.ts";

export function readEntry(reader: BitReader, schema: Schema, id: number): EntityUpdate | Piece {
  const shape = schema.types[reader.uint(schema.typeBits)];
  if (!shape || id < 0) malformed("entity");
  const whole = reader.bool();
  if (whole && reader.bool()) return { id, shape, whole, owner: undefined, values: undefined };
  const owner = (whole && reader.varUint()) || undefined;
  const mask = reader.uint(shape.flagCount);
  if (!whole && mask === 0) return readPiece(reader, schema, shape, id);
  if (whole && shape.publicMask & ~mask) malformed("spawn");

  const { fields } = shape;
  const values = new Array<unknown>(fields.length);
  for (let at = 0; at < fields.length; at++) {
    const { codec, flag } = fields[at]!;
    values[at] = mask & (1 << flag) ? readField(reader, codec) : undefined;
  }
  return { id, shape, whole, owner, values };
}

export function readField(reader: BitReader, codec: FieldCodec): unknown {
  return codec.nesting ? readNested(reader, codec) : codec.read(reader);
}

function readPiece(reader: BitReader, schema: Schema, shape: Shape, id: number): Piece {
  const [transfer, index, count] = [reader.varUint(), reader.varUint(), reader.varUint()];
  const applied = schema.input ? reader.varUint() : 0;
  const decode = (bytes: Uint8Array): [number, EntityUpdate] =>
    readVersion(new BitReader(bytes), schema, shape, id);
  if (index >= count) malformed("piece");
  return { id, shape, transfer, index, count, applied, bytes: reader.bytes(), decode };
}

/** Reads what an entity's pieces add up to. */
export function readVersion(
  reader: BitReader,
  schema: Schema,
  shape: Shape,
  id: number,
): [number, EntityUpdate] {
  const [tick, update] = [reader.varUint(), readEntry(reader, schema, id)];
  return "bytes" in update || update.shape !== shape ? malformed("piece") : [tick, update];
}
