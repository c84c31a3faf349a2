import { LossDetectorError } from "./error.ts";

// Little-endian: u16 sequence, u16 newest sequence received, u32 mask of the 32 before that one.
// Bytes are handled one by one, because a DataView would be an allocation for each packet.
export const HEADER_BYTES = 8;
export const ACK_OFFSET = 2;
export const MASK_OFFSET = 4;
export const MASK_BITS = 32;

export function checkHeader(bytes: Uint8Array, offset: number): void {
  if (offset >>> 0 !== offset || !(offset + HEADER_BYTES <= bytes.length)) {
    throw shortHeader(bytes, offset);
  }
}

function shortHeader(bytes: Uint8Array, offset: number): LossDetectorError {
  return new LossDetectorError(
    "SHORT_HEADER",
    `No 8-byte header fits at offset ${offset} of ${bytes.length} bytes`,
  );
}

export function read16(bytes: Uint8Array, offset: number): number {
  return bytes[offset]! | (bytes[offset + 1]! << 8);
}

/** Signed, which engines keep in a register. */
export function read32(bytes: Uint8Array, offset: number): number {
  return (
    bytes[offset]! |
    (bytes[offset + 1]! << 8) |
    (bytes[offset + 2]! << 16) |
    (bytes[offset + 3]! << 24)
  );
}

export function write16(bytes: Uint8Array, offset: number, value: number): void {
  bytes[offset] = value;
  bytes[offset + 1] = value >> 8;
}

export function write32(bytes: Uint8Array, offset: number, value: number): void {
  bytes[offset] = value;
  bytes[offset + 1] = value >> 8;
  bytes[offset + 2] = value >> 16;
  bytes[offset + 3] = value >> 24;
}

/** Whether a header acknowledges the packet that is `behind` the newest one it names. */
export function acknowledges(mask: number, behind: number): boolean {
  return behind === 0 || (behind <= MASK_BITS && ((mask >> (behind - 1)) & 1) === 1);
}
