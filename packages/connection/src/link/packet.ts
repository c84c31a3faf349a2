// What follows the loss header of a tracked packet: a timing byte, and then the body, if it has one.
import type { BitWriter } from "@rask/protocol-codec";
import { MAX_PACKET_BYTES } from "../protocol/messages.ts";
import { RaskError } from "../protocol/rask-error.ts";
import { type Extension, MIN_PACKET_ROOM } from "../protocol/wire.ts";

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

export function packetOf(writer: BitWriter, extOpcode: number): Extension {
  return { opcode: 255, extOpcode, payload: writer.finish() };
}

/**
 * The room for a link's next payloads, after one has been encoded. A codec may add more for some
 * contents than for others, which only real packets show.
 */
export function roomAfter(room: number, payloadBytes: number, encodedBytes: number): number {
  // An entity is never split, so a payload can be over the room, and then says nothing.
  if (encodedBytes <= MAX_PACKET_BYTES || payloadBytes > room) return room;
  return Math.max(MIN_PACKET_ROOM, Math.floor((payloadBytes * MAX_PACKET_BYTES) / encodedBytes));
}

/** Throws if the payload has no header or is too long. */
export function timingOf(payload: Uint8Array, headerBytes: number): number {
  if (payload.length < headerBytes || payload.length > MAX_PACKET_BYTES) {
    const range = `${headerBytes} to ${MAX_PACKET_BYTES}`;
    throw new RaskError("BAD_MESSAGE", `A packet must have ${range} bytes.`);
  }
  return payload[headerBytes] ?? HELD_UNKNOWN << 2;
}

export function heldMsOf(timing: number): number | undefined {
  return timing >> 2 === HELD_UNKNOWN ? undefined : (timing >> 2) * HELD_UNIT_MS;
}

export function hasBody(payload: Uint8Array, headerBytes: number): boolean {
  return payload.length > headerBytes + 1;
}

/** A probe's body is one byte, in which each section says nothing. */
export function hasContent(payload: Uint8Array, headerBytes: number): boolean {
  return payload.length > headerBytes + 2 || !!payload[headerBytes + 1];
}

/** The body of a COPY is the whole payload of an earlier packet. */
export function originalOf(copy: Uint8Array, headerBytes: number): Uint8Array {
  const original = copy.subarray(headerBytes + 1);
  if (hasBody(original, headerBytes)) return original;
  throw new RaskError("BAD_MESSAGE", "A copy does not hold a packet with a body.");
}
