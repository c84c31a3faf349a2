import { Bits } from "./bits.ts";
import { EXTENSION_MESSAGES, PLAIN_MESSAGES, readCapabilities } from "./layouts.ts";

const EXTENSION = 255;

/** Reads one message. `extraBytes` counts what follows the fields that the layout has. */
export function readMessage(bytes, from, definition) {
  const bits = new Bits(bytes);
  const opcode = bits.uint(8);
  const extOpcode = opcode === EXTENSION ? bits.uint(16) : undefined;
  if (bits.uint(32 - bits.position) !== 0) throw new Error("The header's padding is not zero.");

  const known = opcode === EXTENSION ? EXTENSION_MESSAGES[extOpcode] : PLAIN_MESSAGES[opcode];
  if (!known && opcode !== EXTENSION) throw new Error(`There is no opcode ${opcode}.`);
  if (!known) return { name: "unknown", opcode, extOpcode, fields: {}, extraBytes: bits.left / 8 };
  if (known.from !== "both" && known.from !== from) {
    throw new Error(`A ${from} does not send ${known.name}.`);
  }

  const fields = known.layout(bits, from, definition);
  if (!known.grows) bits.end();
  const message = { name: known.name, opcode, extOpcode, fields, extraBytes: bits.left / 8 };
  const hasCapabilities = ["HELLO", "WELCOME", "ROOMS"].includes(known.name);
  return hasCapabilities ? { ...message, capabilities: readCapabilities(bits) } : message;
}
