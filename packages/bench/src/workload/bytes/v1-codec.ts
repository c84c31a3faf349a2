import * as codec from "@rask/protocol-codec";
import { HELLO, STATE_FORMATS } from "../../../../connection/src/protocol/messages.ts";
import { Wire } from "../../../../connection/src/protocol/wire.ts";

const wire = new Wire(codec, codec.BitReader, codec.BitWriter);

/** Makes a client offer no state format, as one that has only `v1` does. */
export const v1Codec: codec.Codec = {
  ...codec,
  encode(message) {
    if (message.opcode !== 255 || message.extOpcode !== HELLO.extOpcode) {
      return codec.encode(message);
    }
    const [hello] = wire.unpack(HELLO, message.payload);
    const capabilities = new Map(hello.capabilities);
    capabilities.delete(STATE_FORMATS.name);
    return codec.encode(wire.pack(HELLO, { ...hello, capabilities }));
  },
};
