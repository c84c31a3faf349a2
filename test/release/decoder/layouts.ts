import { Bits } from "./bits.ts";
import { readCopy, readPacket } from "./packet.ts";
import { readValues } from "./values.ts";

// A layout is a function of the payload's bits, the sending end and the game's definition.
const varUint = (bits) => bits.varUint();
const u16 = (bits) => bits.uint(16);
const u32 = (bits) => bits.uint(32);
const f32 = (bits) => bits.f32();
const text = (bits) => bits.text();
const bytes = (bits) => bits.bytes();
const rest = (bits) => bits.rest();
const list = (item) => (bits) => bits.repeat(bits.varUint(), () => item(bits));
const record =
  (fields) =>
  (...source) =>
    Object.fromEntries(Object.entries(fields).map(([name, read]) => [name, read(...source)]));

function params(bits, _from, definition) {
  const inner = new Bits(bits.bytes());
  if (inner.left === 0) return {};
  const values = readValues(inner, definition.params);
  inner.end();
  return values;
}

function character(bits) {
  const lengths = bits.repeat(3, () => bits.uint(32));
  const [texture, atlas, animation] = lengths.map((length) => bits.bytes(length));
  return { texture, atlas, animation };
}

/** By `res_type`. Any other type is the bytes of a file. */
const RESOURCES = {
  3: character,
  256: record({ major: u16, minor: u16, character: u32, json: rest }),
};

export const readResource = (type, bits) => (RESOURCES[type] ?? rest)(bits);

function pushedResource(bits) {
  const { type, id } = record({ type: u32, id: u32 })(bits);
  return { type, id, content: readResource(type, bits) };
}

const position = record({ x: f32, y: f32, status: u32 });

const entry = record({
  id: varUint,
  type: varUint,
  size: varUint,
  name: text,
  hash: bytes,
  pages: list(record({ name: text, id: varUint })),
});

/** By `opcode`. */
export const PLAIN_MESSAGES = {
  10: { name: "push-resource", from: "server", layout: pushedResource },
  11: { name: "push-game-state", from: "server", layout: position },
  128: { name: "push-game-state", from: "client", layout: position },
};

/** By `ext_opcode`. A message that `grows` may have more bytes after its fields. */
export const EXTENSION_MESSAGES = {
  1: { name: "PACKET", from: "both", layout: readPacket },
  2: {
    name: "HELLO",
    from: "client",
    grows: true,
    layout: record({
      knows: list(varUint),
      purpose: varUint,
      fingerprint: varUint,
      token: text,
      params,
      match: text,
      room: text,
      secret: text,
      received: varUint,
      attempt: varUint,
    }),
  },
  3: {
    name: "WELCOME",
    from: "server",
    grows: true,
    layout: record({
      knows: list(varUint),
      player: varUint,
      room: text,
      secret: text,
      received: varUint,
      firstFragment: varUint,
      tick: varUint,
      tickRate: varUint,
      sendRate: varUint,
      maxMessageBytes: varUint,
      messagesPerSecond: varUint,
      messageBurst: varUint,
      maxBacklogBytes: varUint,
      silenceMs: varUint,
      resumeMs: varUint,
    }),
  },
  4: { name: "REDIRECT", from: "server", grows: true, layout: record({ url: text, room: text }) },
  5: {
    name: "ROOMS",
    from: "server",
    grows: true,
    layout: record({
      rooms: list(
        record({
          name: text,
          players: varUint,
          capacity: varUint,
          locked: varUint,
          metadata: text,
        }),
      ),
    }),
  },
  6: {
    name: "MANIFEST",
    from: "server",
    grows: true,
    layout: record({
      resources: list(entry),
      removed: list(varUint),
    }),
  },
  7: {
    name: "REQUEST",
    from: "client",
    grows: true,
    layout: record({ wanted: list(record({ id: varUint, offset: varUint, hash: bytes })) }),
  },
  8: {
    name: "PIECE",
    from: "server",
    layout: record({ id: varUint, offset: varUint, piece: rest }),
  },
  9: { name: "CREDIT", from: "client", grows: true, layout: record({ total: varUint }) },
  10: {
    name: "LANE",
    from: "both",
    grows: true,
    layout: record({ attempt: varUint, step: varUint, text }),
  },
  11: { name: "COPY", from: "both", layout: readCopy },
  12: {
    name: "CATALOG",
    from: "server",
    grows: true,
    layout: record({
      edition: varUint,
      position: varUint,
      isWhole: varUint,
      skipsFiles: varUint,
      resources: list(entry),
      removed: list(varUint),
      mediaTypes: list(record({ id: varUint, mediaType: text })),
      splits: list(record({ id: varUint, partIds: list(varUint), size: varUint, hash: bytes })),
    }),
  },
  13: {
    name: "DEFLATED",
    from: "server",
    layout: record({ id: varUint, offset: varUint, length: varUint, piece: rest }),
  },
  14: { name: "DEFINITION", from: "server", grows: true, layout: record({ json: text }) },
  15: {
    name: "REFUSAL",
    from: "server",
    grows: true,
    layout: record({ reason: text, message: text }),
  },
  16: { name: "READY", from: "server", grows: true, layout: record({}) },
  17: { name: "PING", from: "both", grows: true, layout: record({}) },
};

/** By name, the layout of its value. */
const CAPABILITIES = {
  catalog: record({ edition: varUint, position: varUint }),
  formats: list(text),
  "first-request": varUint,
  "long-events": () => true,
  saved: (bits) => bits.left === 0 || varUint(bits),
  kind: text,
  ticket: text,
  "no-create": () => true,
  spectator: () => true,
  kinds: list(text),
  watch: (bits) => bits.left === 0 || record({ silenceMs: varUint, removed: list(text) })(bits),
};

/** The known capabilities in the bytes after the fields of a HELLO, a WELCOME or a ROOMS. */
export function readCapabilities(bits) {
  const all = bits.left > 0 ? list(record({ name: text, value: bytes }))(bits) : [];
  return Object.fromEntries(
    all
      .filter(({ name }) => Object.hasOwn(CAPABILITIES, name))
      .map(({ name, value }) => [name, CAPABILITIES[name](new Bits(value))]),
  );
}
