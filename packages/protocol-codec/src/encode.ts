import { HEADER_BYTES, type Message, RESOURCE_HEADER_BYTES, STATE_BYTES } from "./message.ts";
import { checkUint32, writeWord } from "./numbers.ts";
import { checkOffset, outOfRange, ProtocolError, unknownOpcode } from "./protocol-error.ts";
import { writeState } from "./state-message.ts";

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
  if (message.opcode !== 11 && message.opcode !== 128) {
    return writeWithBytes(message as WithBytes, bytes, offset);
  }
  checkRoom(bytes, offset, STATE_BYTES);
  writeState(message, bytes, offset);
  return STATE_BYTES;
}

type WithBytes = Extract<Message, { opcode: 10 | 255 }>;

// The bytes are copied before the header is written, since they may be a view of the same buffer.
function writeWithBytes(message: WithBytes, bytes: Uint8Array, offset: number): number {
  const length = encodedLength(message);
  checkRoom(bytes, offset, length);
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
  return length;
}

function lengthOf(field: string, bytes: Uint8Array): number {
  // Not `instanceof`, which refuses arrays from another realm, such as an iframe.
  return bytes?.BYTES_PER_ELEMENT === 1
    ? bytes.length
    : outOfRange(field, typeof bytes, "a Uint8Array");
}

function checkRoom(bytes: Uint8Array, offset: number, length: number): void {
  if (offset >>> 0 !== offset || offset + length > bytes.length) noRoom(offset, length);
}

function noRoom(offset: number, length: number): never {
  checkOffset(offset);
  throw new ProtocolError("BUFFER_TOO_SMALL", `The message needs ${length} bytes of buffer.`);
}
