// Events, requests and answers, which share the reliable stream. Requests are numbered after events.
import { BitReader, BitWriter } from "@rask/protocol-codec";
import { GameError, malformed } from "../definition/game-error.ts";
import type { Schema } from "../definition/schema.ts";
import type { Shape } from "../definition/shape.ts";
import type { Fields } from "../definition/values.ts";

export interface EncodedEvent {
  readonly bytes: Uint8Array;
  readonly reliable: boolean;
}

export interface DecodedEvent {
  readonly shape: Shape;
  readonly fields: Fields;
  /** The number of a request, which its answer repeats. Undefined for an event. */
  readonly id: number | undefined;
  /** Its length on the wire. */
  readonly bytes: number;
}

/** Why a request has no result. `reason` is that of a `Refusal`, and otherwise empty. */
export interface Failure {
  readonly code: string;
  readonly reason: string;
  readonly message: string;
}

export interface DecodedFailure {
  readonly id: number;
  readonly failure: Failure;
}

export function encodeEvent(
  schema: Schema,
  name: string,
  fields: unknown,
  maxBytes: number,
): EncodedEvent {
  const shape = schema.event(name);
  const bytes = encode([shape.index], shape, fields, maxBytes);
  return { bytes, reliable: !schema.unreliable.includes(name) };
}

/** A request with its arguments' shape, or an answer with its result's. */
export function encodeCall(
  schema: Schema,
  shape: Shape,
  id: number,
  fields: unknown,
  maxBytes: number,
): EncodedEvent {
  const head = [schema.events.length + shape.index, id];
  return { bytes: encode(head, shape, fields ?? {}, maxBytes), reliable: true };
}

export function encodeFailure(
  schema: Schema,
  id: number,
  failure: Failure,
  maxBytes: number,
): EncodedEvent {
  const writer = new BitWriter();
  writer.varUint(schema.events.length + schema.requests.length);
  writer.varUint(id);
  for (const text of [failure.code, failure.reason, failure.message]) writer.text(text);
  return { bytes: finish(writer, "A Refusal", maxBytes), reliable: true };
}

/** What a client sends. */
export function decodeEvent(schema: Schema, bytes: Uint8Array): DecodedEvent {
  const reader = new BitReader(bytes);
  return decode(schema, reader, reader.varUint(), "args", bytes.length);
}

/** What a server sends. */
export function decodeReply(schema: Schema, bytes: Uint8Array): DecodedEvent | DecodedFailure {
  const reader = new BitReader(bytes);
  const index = reader.varUint();
  const { events, requests } = schema;
  if (requests.length === 0 || index !== events.length + requests.length) {
    return decode(schema, reader, index, "result", bytes.length);
  }
  const id = reader.varUint();
  const failure = { code: reader.text(), reason: reader.text(), message: reader.text() };
  reader.end();
  return { id, failure };
}

function encode(head: number[], shape: Shape, fields: unknown, maxBytes: number): Uint8Array {
  const values = shape.store(fields, true);
  const writer = new BitWriter();
  for (const number of head) writer.varUint(number);
  shape.write(writer, values);
  return finish(writer, shape.name, maxBytes);
}

function finish(writer: BitWriter, name: string, maxBytes: number): Uint8Array {
  const bytes = writer.finish();
  if (bytes.length <= maxBytes) return bytes;
  throw new GameError("EVENT_TOO_LARGE", `${name} is over maxMessageBytes (${maxBytes}).`);
}

function decode(
  { events, requests }: Schema,
  reader: BitReader,
  index: number,
  part: "args" | "result",
  bytes: number,
): DecodedEvent {
  const shape = events[index] ?? requests[index - events.length]?.[part] ?? malformed("event");
  const id = index < events.length ? undefined : reader.varUint();
  const fields = shape.toFields(shape.read(reader));
  reader.end();
  return { shape, fields, id, bytes };
}
