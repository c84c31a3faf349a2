import { Bits } from "./bits.ts";
import { readFragments } from "./events.ts";

const readHeader = (bits) => ({
  sequence: bits.uint(16),
  newest: bits.uint(16),
  mask: bits.uint(32),
  urgent: bits.bit(),
  heard: bits.bit(),
  held: bits.uint(6),
});

export const readPacket = (payload) => ({
  ...readHeader(payload),
  body: payload.rest(),
  fragments: [],
});

export const readCopy = (payload) => ({ ...readHeader(payload), inner: readPacket(payload) });

/** Gives its `state`, `versions` and `fragments`, or undefined if its baseline is missing. */
export function readBody(body, from, format) {
  if (body.length === 0) return { fragments: [] };
  const bits = new Bits(body);
  const readState = () =>
    from === "server" ? format.readServerState(bits) : { state: format.readClientState(bits) };
  const content = bits.bit() ? readState() : {};
  if (!content) return undefined;
  const fragments = readFragments(bits);
  bits.end();
  return { ...content, fragments };
}
