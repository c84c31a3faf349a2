import { Bits } from "./bits.ts";
import { readFragments } from "./events.ts";
import { readClientState, readServerState } from "./state.ts";

const readHeader = (bits) => ({
  sequence: bits.uint(16),
  newest: bits.uint(16),
  mask: bits.uint(32),
  urgent: bits.bit(),
  heard: bits.bit(),
  held: bits.uint(6),
});

export function readPacket(payload, from, definition) {
  const packet = { ...readHeader(payload), body: payload.rest() };
  if (packet.body.length === 0) return { ...packet, fragments: [] };
  const bits = new Bits(packet.body);
  const readState = from === "server" ? readServerState : readClientState;
  const state = bits.bit() ? readState(bits, definition) : undefined;
  const fragments = readFragments(bits);
  bits.end();
  return { ...packet, state, fragments };
}

export const readCopy = (payload, from, definition) => ({
  ...readHeader(payload),
  inner: readPacket(payload, from, definition),
});
