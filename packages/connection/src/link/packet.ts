// What follows the loss header of a tracked packet: a timing byte, and then the body, if it has one.
import type { BitWriter } from "@rask/protocol-codec";
import { RaskError } from "../protocol/rask-error.ts";

export const MAX_PACKET_BYTES = 1100;
/** In the timing byte: answer at once. */
export const URGENT = 1;
/** In the timing byte: something has arrived over the present datagram lane. */
export const HEARD = 2;
const HELD_UNKNOWN = 63;
const HELD_UNIT_MS = 2;

/** Leaves room for the loss header. `heldMs` is the time since the newest body arrived. */
export function beginPacket(
  writer: BitWriter,
  headerBytes: number,
  flags: number,
  heldMs: number,
): BitWriter {
  writer.reset();
  for (let at = headerBytes; at > 0; at--) writer.uint(0, 8);
  writer.uint((Math.min(HELD_UNKNOWN, Math.floor(heldMs / HELD_UNIT_MS)) << 2) | flags, 8);
  return writer;
}

export function timingOf(payload: Uint8Array, headerBytes: number): number {
  return payload[headerBytes] ?? HELD_UNKNOWN << 2;
}

export function heldMsOf(timing: number): number | undefined {
  return timing >> 2 === HELD_UNKNOWN ? undefined : (timing >> 2) * HELD_UNIT_MS;
}

export function hasBody(payload: Uint8Array, headerBytes: number): boolean {
  return payload.length > headerBytes + 1;
}

/** The body of a COPY is the whole payload of an earlier packet. */
export function originalOf(copy: Uint8Array, headerBytes: number): Uint8Array {
  const original = copy.subarray(headerBytes + 1);
  if (hasBody(original, headerBytes)) return original;
  throw new RaskError("BAD_MESSAGE", "A copy does not hold a packet with a body.");
}
