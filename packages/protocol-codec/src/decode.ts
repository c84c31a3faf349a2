import { HEADER_BYTES, type Message, RESOURCE_HEADER_BYTES, STATE_BYTES } from "./message.ts";
import { bitsToFloat, readWord } from "./numbers.ts";
import { trailingBytes, truncated, unknownOpcode } from "./protocol-error.ts";

/** Reads one whole message. Its `data` or `payload` is a view of `bytes`, not a copy. */
export function decode(bytes: Uint8Array): Message {
  const { length } = bytes;
  if (length < HEADER_BYTES) truncated();
  const opcode = bytes[0];
  if (opcode !== 11 && opcode !== 128) return decodeWithBytes(bytes);

  if (length < STATE_BYTES) truncated();
  if (length > STATE_BYTES) trailingBytes();
  return {
    opcode,
    x: bitsToFloat(readWord(bytes, 4)),
    y: bitsToFloat(readWord(bytes, 8)),
    status: readWord(bytes, 12) >>> 0,
  };
}

function decodeWithBytes(bytes: Uint8Array): Message {
  const opcode = bytes[0];
  if (opcode === 255) {
    return { opcode, extOpcode: bytes[1]! | (bytes[2]! << 8), payload: from(bytes, HEADER_BYTES) };
  }
  if (opcode !== 10) return unknownOpcode(opcode);
  if (bytes.length < RESOURCE_HEADER_BYTES) truncated();
  return {
    opcode,
    resourceType: readWord(bytes, 4) >>> 0,
    resourceId: readWord(bytes, 8) >>> 0,
    data: from(bytes, RESOURCE_HEADER_BYTES),
  };
}

// Unlike `subarray`, this gives a plain Uint8Array for a Node Buffer too.
function from(bytes: Uint8Array, start: number): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset + start, bytes.length - start);
}
