import { HEADER_BYTES, type Message, RESOURCE_HEADER_BYTES, STATE_BYTES } from "./message.ts";
import { readWord } from "./numbers.ts";
import { trailingBytes, truncated, unknownOpcode } from "./protocol-error.ts";
import { readState } from "./state-message.ts";

/** Reads one whole message. Its `data` or `payload` is a view of `bytes`, not a copy. */
export function decode(bytes: Uint8Array): Message {
  const opcode = bytes[0];
  const isState = opcode === 11 || opcode === 128;
  return isState && bytes.length === STATE_BYTES ? readState(opcode, bytes) : decodeOther(bytes);
}

function decodeOther(bytes: Uint8Array): Message {
  if (bytes.length < HEADER_BYTES) truncated();
  const opcode = bytes[0];
  if (opcode === 11 || opcode === 128) {
    return bytes.length < STATE_BYTES ? truncated() : trailingBytes();
  }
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
