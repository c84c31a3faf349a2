// Reads the first state format. docs/protocol.md describes it under "The server's state".
import type { BitReader } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import type { Downlink, EntityUpdate, Piece } from "../downlink.ts";
import { readEntry } from "../plain/entry-reading.ts";
import type { StateDecoder, StateFormat } from "../state-format.ts";
import { writeUplink } from "./uplink.ts";

export const v1Decoding: StateFormat<StateDecoder> = {
  name: "v1",
  create: (schema) => ({
    read: (reader) => readDownlink(reader, schema),
    writeUplink: (writer, uplink, limitBits) => writeUplink(writer, schema, uplink, limitBits),
  }),
};

function readDownlink(reader: BitReader, schema: Schema): Downlink {
  const tick = reader.varUint();
  const updates: (EntityUpdate | Piece)[] = [];
  for (let id = 0; reader.bool();) {
    id += reader.bool() ? 1 : reader.varInt();
    updates.push(readEntry(reader, schema, id));
  }
  const input = schema.input && {
    applied: reader.varUint(),
    surplus: reader.uint(6) - 2,
    ownAreCurrent: reader.bool(),
  };
  return { tick, updates, input };
}
