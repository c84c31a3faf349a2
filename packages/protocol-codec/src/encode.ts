import { HEADER_BYTES, type Message, RESOURCE_HEADER_BYTES, STATE_BYTES } from "./message.ts";
import { fitsFloat32, floatToBits, writeWord } from "./numbers.ts";
import { checkOffset, outOfRange, ProtocolError, unknownOpcode } from "./protocol-error.ts";

export function encodedLength(message: Message): number {
  const { opcode } = message;
  if (opcode === 11 || opcode === 128) return STATE_BYTES;
  if (opcode === 255) return HEADER_BYTES + lengthOf("payload", message.payload);
  if (opcode === 10) return RESOURCE_HEADER_BYTES + lengthOf("data", message.data);
  return unknownOpcode(opcode);
}

export function encode(message: Message): Uint8Array {
  const bytes = new Uint8Array(encodedLength(message));
  encodeInto(message, bytes);
  return bytes;
}

/** Writes a message and returns its length. A message that is refused leaves `bytes` untouched. */
export function encodeInto(message: Message, bytes: Uint8Array, offset: number = 0): number {
  const length = encodedLength(message);
  checkOffset(offset);
  if (offset + length > bytes.length) tooSmall(length);

  if (message.opcode === 255 || message.opcode === 10) {
    writeWithBytes(message, bytes, offset);
  } else {
    const { x, y, status } = message;
    if (!fitsFloat32(x)) outOfRange("x", x, "f32");
    if (!fitsFloat32(y)) outOfRange("y", y, "f32");
    checkUint32("status", status);
    writeWord(bytes, offset, message.opcode);
    writeWord(bytes, offset + 4, floatToBits(x));
    writeWord(bytes, offset + 8, floatToBits(y));
    writeWord(bytes, offset + 12, status);
  }
  return length;
}

// The bytes are copied before the header is written, since they may be a view of the same buffer.
function writeWithBytes(
  message: Extract<Message, { opcode: 10 | 255 }>,
  bytes: Uint8Array,
  offset: number,
): void {
  if (message.opcode === 255) {
    const { extOpcode } = message;
    if (typeof extOpcode !== "number" || (extOpcode & 0xffff) !== extOpcode) {
      outOfRange("extOpcode", extOpcode, "u16");
    }
    bytes.set(message.payload, offset + HEADER_BYTES);
    writeWord(bytes, offset, 255 | (extOpcode << 8));
  } else {
    checkUint32("resourceType", message.resourceType);
    checkUint32("resourceId", message.resourceId);
    bytes.set(message.data, offset + RESOURCE_HEADER_BYTES);
    writeWord(bytes, offset, 10);
    writeWord(bytes, offset + 4, message.resourceType);
    writeWord(bytes, offset + 8, message.resourceId);
  }
}

function checkUint32(field: string, value: number): void {
  if (typeof value !== "number" || value >>> 0 !== value) outOfRange(field, value, "u32");
}

function lengthOf(field: string, bytes: Uint8Array): number {
  // Not `instanceof`, which refuses arrays from another realm, such as an iframe.
  return bytes?.BYTES_PER_ELEMENT === 1
    ? bytes.length
    : outOfRange(field, typeof bytes, "a Uint8Array");
}

function tooSmall(length: number): never {
  throw new ProtocolError("BUFFER_TOO_SMALL", `The message needs ${length} bytes of buffer.`);
}
