// A client's state in the second format. docs/protocol.md describes it under "Repeated inputs".
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import { malformed } from "../../definition/game-error.ts";
import type { Schema } from "../../definition/schema.ts";
import { sameValue } from "../../definition/values.ts";
import {
  type Input,
  readOwnState,
  type Uplink,
  VIEW_STEPS_PER_TICK,
  writeOwnState,
} from "../uplink.ts";
import { readSigned, unsigned, writeCode } from "./codes.ts";

/** An input may take three bits, so a packet's length alone does not bound the work of reading it. */
const MAX_INPUTS = 256;
/** The most that an input takes beside its fields and their bits, with the end of the list. */
const FRAMING_BITS = 75;

/** A packet builds on no other, since the server may leave any unread. */
export function writeUplink(
  writer: BitWriter,
  schema: Schema,
  uplink: Uplink,
  limitBits: number,
): number {
  writeOwnState(writer, schema, uplink);
  const shape = schema.input;
  if (!shape) return 0;

  const maxBits = shape.maxBits + shape.fields.length + FRAMING_BITS;
  let count = 0;
  let previousView = 0;
  for (const { number, viewTick, values } of uplink.inputs) {
    if (count === MAX_INPUTS || (count > 0 && writer.bitLength + maxBits > limitBits)) break;
    const view = Math.round(viewTick * VIEW_STEPS_PER_TICK);
    const previous = uplink.inputs[count++ - 1]?.values;
    writer.bool(true);
    if (previous) {
      writeCode(writer, unsigned(view - previousView - VIEW_STEPS_PER_TICK), 0);
      // Game code may edit a nested value, so two inputs never share one.
      const isNew = shape.fields.map(
        ({ codec }, at) => !!codec.nesting || !sameValue(values[at], previous[at]),
      );
      writer.bool(isNew.includes(true));
      for (let at = 0; isNew.includes(true) && at < values.length; at++) {
        const { codec } = shape.fields[at]!;
        if (!codec.nesting) writer.bool(isNew[at]!);
        if (isNew[at]) codec.write(writer, values[at]);
      }
    } else {
      writer.varUint(number);
      writer.varInt(view);
      shape.write(writer, values);
    }
    previousView = view;
  }
  writer.bool(false);
  return count;
}

export function readUplink(reader: BitReader, schema: Schema): Uplink {
  const inputs: Input[] = [];
  const uplink = readOwnState(reader, schema, inputs);
  const shape = schema.input;
  if (!shape || !reader.bool()) return uplink;

  let [number, view, values] = [reader.varUint(), reader.varInt(), shape.read(reader)];
  for (;;) {
    const count = inputs.push({ number, viewTick: view / VIEW_STEPS_PER_TICK, values });
    if (!reader.bool()) return uplink;
    if (count === MAX_INPUTS) malformed("count of inputs");
    number = Math.min(number + 1, Number.MAX_SAFE_INTEGER);
    view += VIEW_STEPS_PER_TICK + readSigned(reader, 0);
    const previous = values;
    if (reader.bool()) {
      values = shape.fields.map(({ codec }, at) =>
        codec.nesting || reader.bool() ? codec.read(reader) : previous[at],
      );
    } else if (shape.nestedMask) malformed("input");
  }
}
