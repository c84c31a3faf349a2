// Damages real messages in ways that get past the first checks.
import * as connection from "@rask/connection/internal-client";
import { decode, encode } from "@rask/protocol-codec";
import { wire } from "./support.ts";

const CONTROLS = Object.values(connection).filter((each) => each?.extOpcode);
const NUMBERS = [0, 1, 2, 3, 255, 1024, 65_535, 2 ** 31, 2 ** 32, 2 ** 53 - 1];
const TEXTS = ["", "__proto__", '{"__proto__":1}', "[]", "\0", "~aaaaaaaaaaaa", "é".repeat(5000)];
/** The opcodes and the loss header. */
const PACKET_HEAD_BYTES = 12;

/** Returns a function that damages about `share` of the messages that it is given. */
export function mutator(random, share) {
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const noise = (length) => Uint8Array.from({ length }, () => below(256));
  const earlier = [];

  function mutateBytes(bytes, from) {
    const at = from + below(Math.max(0, bytes.length - from));
    const copy = Uint8Array.from(bytes);
    return pick([
      () => copy.fill(copy[at] ^ (1 << below(8)), at, at + 1),
      () => copy.fill(copy[at] ^ (1 << below(8)), at, at + 1),
      () => copy.fill(pick([0, 0x7f, 0x80, 0xff]), at, at + 1 + below(8)),
      () => copy.subarray(0, at),
      () => Buffer.concat([copy.subarray(0, at), noise(1 + below(8)), copy.subarray(at)]),
      () => Buffer.concat([copy.subarray(0, from), pick(earlier).subarray(from)]),
    ])();
  }

  function mutateValue(value) {
    if (typeof value === "number") return pick([...NUMBERS, Math.floor(value / 2)]);
    if (typeof value === "string") return pick(TEXTS);
    if (value instanceof Uint8Array) return noise(pick([0, 1, value.length]));
    if (value instanceof Map) return new Map([[pick(["catalog", "formats"]), noise(below(8))]]);
    if (!Array.isArray(value)) {
      const key = pick(Object.keys(value));
      return key === undefined ? value : { ...value, [key]: mutateValue(value[key]) };
    }
    if (value.length === 0 || random() < 0.3) return pick([[], [...value, ...value]]);
    const at = below(value.length);
    return value.with(at, mutateValue(value[at]));
  }

  function mutateFields(message, control) {
    const [value, rest] = wire.unpack(control, message.payload);
    return Buffer.concat([encode(wire.pack(control, mutateValue(value))), rest]);
  }

  return (bytes) => {
    const message = decode(bytes);
    const control = CONTROLS.find(({ extOpcode }) => extOpcode === message.extOpcode);
    earlier.push(Uint8Array.from(bytes));
    // Packets far outnumber the other messages.
    if (random() > (control ? 2 * share : share)) return bytes;
    const roll = random();
    if (roll < 0.05) return encode({ ...message, extOpcode: below(14) });
    if (roll < 0.1) return pick(earlier);
    if (roll < 0.2) return mutateBytes(bytes, 0);
    return control ? mutateFields(message, control) : mutateBytes(bytes, PACKET_HEAD_BYTES);
  };
}
