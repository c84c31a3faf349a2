import { Bits } from "../decoder/bits.ts";
import { readMessage } from "../decoder/message.ts";
import { RECORDED } from "../versions/releases.ts";

const HEADER_BYTES = 4;

/** Renames a HELLO's `formats`, which the server then ignores. All else of today's handshake stays. */
export function withoutFormats(bytes) {
  const isHello = bytes[0] === 255 && bytes[1] === 2 && bytes[2] === 0;
  const at = isHello ? Buffer.from(bytes).lastIndexOf("formats") : -1;
  return at < 0 ? bytes : bytes.with(at, 0x5f);
}

/**
 * Takes out of a HELLO or WELCOME what later versions may add: higher numbers in `knows`, and bytes
 * after the last field. Each end then takes the other for the recorded release.
 */
export function releasedHandshake(definition) {
  return (bytes, from) => {
    if (bytes[0] !== 255 || ![2, 3].includes(bytes[1] + 256 * bytes[2])) return bytes;
    const { extraBytes } = readMessage(bytes, from, definition);
    const bits = new Bits(bytes.subarray(HEADER_BYTES, bytes.length - extraBytes));
    const knows = bits
      .repeat(bits.varUint(), () => bits.varUint())
      .filter((extOpcode) => extOpcode <= RECORDED.lastExtOpcode);
    // Each of these numbers is below 128, and so its own varUint.
    return Uint8Array.of(
      ...bytes.subarray(0, HEADER_BYTES),
      knows.length,
      ...knows,
      ...bits.rest(),
    );
  };
}
