// The 16 bytes of opcodes 11 and 128. They are spelt out in one function each way, because a float
// that crosses a call is boxed, and the calls would take a third of the time.
import type { Message } from "./message.ts";
import { checkUint32, floatToBits } from "./numbers.ts";

type StateMessage = Extract<Message, { opcode: 11 | 128 }>;

const words = /* @__PURE__ */ new Int32Array(2);
const floats = /* @__PURE__ */ new Float32Array(words.buffer);

export function writeState(message: StateMessage, bytes: Uint8Array, at: number): void {
  const { opcode, x, y, status } = message;
  if (typeof x !== "number" || typeof y !== "number" || typeof status !== "number") check(message);
  floats[0] = x;
  floats[1] = y;
  const xBits = words[0]!;
  const yBits = words[1]!;
  const isInfinite = (xBits & 0x7fffffff) === 0x7f800000 || (yBits & 0x7fffffff) === 0x7f800000;
  if (isInfinite || status >>> 0 !== status) check(message);
  bytes[at] = opcode;
  bytes[at + 1] = bytes[at + 2] = bytes[at + 3] = 0;
  bytes[at + 4] = xBits;
  bytes[at + 5] = xBits >> 8;
  bytes[at + 6] = xBits >> 16;
  bytes[at + 7] = xBits >> 24;
  bytes[at + 8] = yBits;
  bytes[at + 9] = yBits >> 8;
  bytes[at + 10] = yBits >> 16;
  bytes[at + 11] = yBits >> 24;
  bytes[at + 12] = status;
  bytes[at + 13] = status >> 8;
  bytes[at + 14] = status >> 16;
  bytes[at + 15] = status >> 24;
}

export function readState(opcode: 11 | 128, bytes: Uint8Array): StateMessage {
  words[0] = bytes[4]! | (bytes[5]! << 8) | (bytes[6]! << 16) | (bytes[7]! << 24);
  words[1] = bytes[8]! | (bytes[9]! << 8) | (bytes[10]! << 16) | (bytes[11]! << 24);
  const status = bytes[12]! | (bytes[13]! << 8) | (bytes[14]! << 16) | (bytes[15]! << 24);
  return { opcode, x: floats[0]!, y: floats[1]!, status: status >>> 0 };
}

/** The slow, exact check of a message that looks wrong. */
function check({ x, y, status }: StateMessage): void {
  floatToBits("x", x);
  floatToBits("y", y);
  checkUint32("status", status);
}
