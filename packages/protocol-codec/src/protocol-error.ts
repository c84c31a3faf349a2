export type ProtocolErrorCode =
  | "TRUNCATED"
  | "TRAILING_BYTES"
  | "UNKNOWN_OPCODE"
  | "OUT_OF_RANGE"
  | "BUFFER_TOO_SMALL"
  | "INVALID_STRING";

/** Bytes that are no message, or a value that cannot be written. Tell them apart by `code`. */
export class ProtocolError extends Error {
  override readonly name: string = "ProtocolError";
  readonly code: ProtocolErrorCode;

  constructor(code: ProtocolErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function outOfRange(field: string, value: unknown, type: string): never {
  throw new ProtocolError("OUT_OF_RANGE", `${field}: ${String(value)} does not fit ${type}.`);
}

export function truncated(): never {
  throw new ProtocolError("TRUNCATED", "The message ends too early.");
}

export function trailingBytes(): never {
  throw new ProtocolError("TRAILING_BYTES", "The message has bytes after its end.");
}

export function unknownOpcode(opcode: unknown): never {
  throw new ProtocolError("UNKNOWN_OPCODE", `Opcode ${String(opcode)} is unknown.`);
}

export function checkOffset(offset: number): void {
  if (offset >>> 0 !== offset) outOfRange("offset", offset, "u32");
}
