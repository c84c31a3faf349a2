import { BitReader, BitWriter } from "@rask/protocol-codec";
import { GameError, malformed } from "../definition/game-error.ts";
import type { Schema } from "../definition/schema.ts";
import type { Fields } from "../definition/shape.ts";

export interface EncodedEvent {
  readonly bytes: Uint8Array;
  readonly reliable: boolean;
  /** The ids of the entities that the event names. */
  readonly refs: readonly number[];
}

export type DecodedEvent = readonly [name: string, fields: Fields];

export function encodeEvent(
  schema: Schema,
  name: string,
  fields: unknown,
  maxBytes: number,
): EncodedEvent {
  const shape = schema.event(name);
  const values = shape.store(fields, true);
  const writer = new BitWriter();
  writer.varUint(shape.index);
  shape.write(writer, values);
  const bytes = writer.finish();
  if (bytes.length > maxBytes) {
    throw new GameError("EVENT_TOO_LARGE", `${name} is over maxMessageBytes (${maxBytes}).`);
  }
  const refs = shape.fields.flatMap(({ spec }, at) =>
    (spec.kind === "list" ? spec.item : spec).kind === "ref" ? (values[at] ?? []) : [],
  ) as number[];
  return { bytes, reliable: !schema.unreliable.includes(name), refs };
}

export function decodeEvent(schema: Schema, bytes: Uint8Array): DecodedEvent {
  const reader = new BitReader(bytes);
  const shape = schema.events[reader.varUint()] ?? malformed("event");
  const fields = shape.toFields(shape.read(reader));
  reader.end();
  return [shape.name, fields];
}
