// The bits of the first state format. docs/protocol.md describes them under "The server's state".
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import { clamp } from "../../definition/field-codec.ts";
import { malformed } from "../../definition/game-error.ts";
import type { Schema } from "../../definition/schema.ts";
import type { ReadonlyEntity } from "../../world/frame.ts";
import { type Downlink, type EntityUpdate, GONE, type InputNews, WHOLE } from "../downlink.ts";

export const NAME = "v1";
/** The most that an entity's id and the end of the state can take. */
export const FRAMING_BITS = 2 + 64 + 1 + 64 + 7;

export function writeId(writer: BitWriter, id: number, previousId: number): void {
  // The low bit says that an entity follows, the high bit that its id is the next one.
  if (id === previousId + 1) return writer.uint(0b11, 2);
  writer.uint(0b01, 2);
  writer.varInt(id - previousId);
}

export function writeEntity(
  writer: BitWriter,
  schema: Schema,
  { shape, owner, values }: ReadonlyEntity,
  mask: number,
): void {
  writer.uint(shape.index, schema.typeBits);
  writer.bool((mask & WHOLE) !== 0);
  if (mask & WHOLE) {
    writer.bool(mask === GONE);
    if (mask === GONE) return;
    writer.varUint(owner ?? 0);
  }
  writer.uint(mask & ~WHOLE, shape.flagCount);
  shape.write(writer, values, mask);
}

export function writeInputNews(writer: BitWriter, news: InputNews): void {
  writer.varUint(news.applied);
  writer.uint(clamp(news.surplus + 2, 0, 63), 6);
  writer.bool(news.ownAreCurrent);
}

export function readDownlink(reader: BitReader, schema: Schema): Downlink {
  const tick = reader.varUint();
  const updates: EntityUpdate[] = [];
  for (let id = 0; reader.bool();) {
    id += reader.bool() ? 1 : reader.varInt();
    const shape = schema.types[reader.uint(schema.typeBits)];
    if (!shape || id < 0) malformed("entity");
    const whole = reader.bool();
    const gone = whole && reader.bool();
    const owner = (whole && !gone && reader.varUint()) || undefined;
    const mask = gone ? 0 : reader.uint(shape.flagCount);
    if (whole && !gone && shape.publicMask & ~mask) malformed("spawn");
    updates.push({ id, shape, whole, owner, values: gone ? undefined : shape.read(reader, mask) });
  }
  const input = schema.input && {
    applied: reader.varUint(),
    surplus: reader.uint(6) - 2,
    ownAreCurrent: reader.bool(),
  };
  return { tick, updates, input };
}
