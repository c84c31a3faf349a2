import { checkOffset, ProtocolError, truncated } from "./protocol-error.ts";

const MORE = 0x80;

/** Writes ASCII text with one byte a character, whose top bit says that another follows. */
export function encodeString(text: string): Uint8Array {
  if (typeof text !== "string" || !/^[^\x80-\uffff]+$/.test(text)) {
    throw new ProtocolError("INVALID_STRING", "A protocol string must be ASCII and not empty.");
  }
  return Uint8Array.from(text, (character, index) =>
    index < text.length - 1 ? character.charCodeAt(0) | MORE : character.charCodeAt(0),
  );
}

/** Reads a string that starts at `offset`. It took as many bytes as it has characters. */
export function decodeString(bytes: Uint8Array, offset: number = 0): string {
  checkOffset(offset);
  let text = "";
  for (let at = offset; at < bytes.length; at++) {
    text += String.fromCharCode(bytes[at]! & ~MORE);
    if (bytes[at]! < MORE) return text;
  }
  return truncated();
}
