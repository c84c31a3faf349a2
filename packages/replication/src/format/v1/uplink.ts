// A client's state in the first format. docs/protocol.md describes it under "The client's state".
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import {
  type Input,
  readOwnState,
  type Uplink,
  VIEW_STEPS_PER_TICK,
  writeOwnState,
} from "../uplink.ts";

export function writeUplink(
  writer: BitWriter,
  schema: Schema,
  uplink: Uplink,
  limitBits: number,
): number {
  writeOwnState(writer, schema, uplink);
  const shape = schema.input;
  if (!shape) return 0;

  let count = 0;
  let previousView = 0;
  for (const { number, viewTick, values } of uplink.inputs) {
    if (count > 0 && writer.bitLength + shape.maxBits + 66 > limitBits) break;
    const view = Math.round(viewTick * VIEW_STEPS_PER_TICK);
    writer.bool(true);
    if (count++ === 0) writer.varUint(number);
    writer.varInt(view - previousView);
    shape.write(writer, values);
    previousView = view;
  }
  writer.bool(false);
  return count;
}

export function readUplink(reader: BitReader, schema: Schema): Uplink {
  const inputs: Input[] = [];
  const uplink = readOwnState(reader, schema, inputs);
  for (let number = 0, view = 0; schema.input && reader.bool();) {
    number = inputs.length === 0 ? reader.varUint() : Math.min(number + 1, Number.MAX_SAFE_INTEGER);
    view += reader.varInt();
    inputs.push({
      number,
      viewTick: view / VIEW_STEPS_PER_TICK,
      values: schema.input.read(reader),
    });
  }
  return uplink;
}
