// The extension messages. docs/protocol.md describes each one.

/** The WebSocket subprotocol of native clients. */
export const NATIVE_PROTOCOL = "rask.1";
/** The subprotocol that a plain client offers beside its token. */
export const PLAIN_PROTOCOL = "tuesday";
export const PLAIN_TOKEN_PREFIX = "Token-";

/** What an end can do beyond the first protocol, by name, each with bytes of its own meaning. */
export type Capabilities = ReadonlyMap<string, Uint8Array>;

/** How a value is laid out: a method of the bit writer, a counted list, or fields in order. */
export type Layout =
  | "varUint"
  | "text"
  | "bytes"
  | "capabilities"
  | readonly [Layout]
  | { readonly [field: string]: Layout };

export type ValueOf<L> = L extends "varUint"
  ? number
  : L extends "text"
    ? string
    : L extends "bytes"
      ? Uint8Array
      : L extends "capabilities"
        ? Capabilities
        : L extends readonly [infer Item]
          ? readonly ValueOf<Item>[]
          : { readonly [Field in keyof L]: ValueOf<L[Field]> };

export interface Control<L extends Layout = Layout> {
  readonly extOpcode: number;
  readonly layout: L;
}

export type Payload<C extends { readonly layout: Layout }> = ValueOf<C["layout"]>;

/** A tracked packet. Its payload starts with the loss header, so it has no layout. */
export const PACKET = 1;
/** With all that the codec adds. */
export const MAX_PACKET_BYTES = 1100;

export const HELLO = {
  extOpcode: 2,
  layout: {
    knows: ["varUint"],
    purpose: "varUint",
    fingerprint: "varUint",
    token: "text",
    params: "bytes",
    match: "text",
    room: "text",
    secret: "text",
    received: "varUint",
    attempt: "varUint",
    capabilities: "capabilities",
  },
} as const;

// What a HELLO asks for.
export const TO_JOIN = 0;
export const TO_RESUME = 1;
/** A resume by a client that has nothing but the token, as after a reload. */
export const TO_RESTART = 2;
export const TO_LIST = 3;
/** A join with any of the next four capabilities. A server that would pass over them refuses it. */
export const TO_JOIN_ON_TERMS = 4;

/** The kind of room to join or to list. */
export const KIND = { name: "kind", layout: "text" } as const;
export const TICKET = { name: "ticket", layout: "text" } as const;
/** The join must not open a room. */
export const NO_CREATE = "no-create";
/** In a HELLO it asks for a spectator's seat, and in a WELCOME it says that the seat is one. */
export const SPECTATOR = "spectator";

/**
 * Without a value, it says in a HELLO that the client can go on in a restored room. In a WELCOME it
 * says that the room is saved, and which of the next three has become of what the client knew.
 */
export const SAVED = { name: "saved", layout: "varUint" } as const;
export const UNBROKEN = 0;
/** All state comes again. Nothing else is lost. */
export const RESTORED = 1;
/** All state comes again, as it was last saved. What was under way is lost. */
export const ROLLED_BACK = 2;

export const WELCOME = {
  extOpcode: 3,
  layout: {
    knows: ["varUint"],
    player: "varUint",
    room: "text",
    secret: "text",
    received: "varUint",
    firstFragment: "varUint",
    tick: "varUint",
    tickRate: "varUint",
    sendRate: "varUint",
    maxMessageBytes: "varUint",
    messagesPerSecond: "varUint",
    messageBurst: "varUint",
    maxBacklogBytes: "varUint",
    silenceMs: "varUint",
    resumeMs: "varUint",
    capabilities: "capabilities",
  },
} as const;

/** The capability with which a HELLO offers state formats, and a WELCOME names the one chosen. */
export const STATE_FORMATS = { name: "formats", layout: ["text"] } as const;
/** The format that every end has. It need not be offered or named. */
export const FIRST_STATE_FORMAT = "v1";

/** The capability with which a WELCOME says that the server takes events beyond `FRAGMENT_WINDOW`. */
export const LONG_EVENTS = "long-events";

/** The capability with which a WELCOME after a reload keeps new requests apart from old answers. */
export const FIRST_REQUEST = { name: "first-request", layout: "varUint" } as const;

export const REDIRECT = { extOpcode: 4, layout: { url: "text", room: "text" } } as const;

export const ROOMS = {
  extOpcode: 5,
  layout: {
    rooms: [
      {
        name: "text",
        players: "varUint",
        capacity: "varUint",
        locked: "varUint",
        metadata: "text",
      },
    ],
    capabilities: "capabilities",
  },
} as const;

/** The capability of a ROOMS that has the kind of each of its rooms, if any has one. */
export const ROOM_KINDS = { name: "kinds", layout: ["text"] } as const;

/**
 * Without a value, it asks in a HELLO to list for the changes too. Each ROOMS then has it, and the
 * client answers each with a CREDIT. Either end gives up on one that is silent for `silenceMs`.
 */
export const WATCH = {
  name: "watch",
  layout: { silenceMs: "varUint", removed: ["text"] },
} as const;

const ENTRY = {
  id: "varUint",
  type: "varUint",
  size: "varUint",
  name: "text",
  hash: "bytes",
  pages: [{ name: "text", id: "varUint" }],
} as const;

export const MANIFEST = {
  extOpcode: 6,
  layout: { entries: [ENTRY], removed: ["varUint"] },
} as const;

export const REQUEST = {
  extOpcode: 7,
  layout: [{ id: "varUint", offset: "varUint", hash: "bytes" }],
} as const;

/** The piece's bytes follow these fields, to the end of the message. */
export const PIECE = { extOpcode: 8, layout: { id: "varUint", offset: "varUint" } } as const;

/** How many resource bytes the server may have sent on this connection, in all. */
export const CREDIT = { extOpcode: 9, layout: "varUint" } as const;

export const LANE = {
  extOpcode: 10,
  layout: { attempt: "varUint", step: "varUint", text: "text" },
} as const;

/** A tracked packet whose body is the payload of the PACKET before it. */
export const COPY = 11;

/** A part of the manifest, in place of MANIFEST. It counts against the credit as a piece does. */
export const CATALOG = {
  extOpcode: 12,
  layout: {
    edition: "varUint",
    position: "varUint",
    isWhole: "varUint",
    skipsFiles: "varUint",
    entries: [ENTRY],
    removed: ["varUint"],
    mediaTypes: [{ id: "varUint", mediaType: "text" }],
    splits: [{ id: "varUint", partIds: ["varUint"], size: "varUint", hash: "bytes" }],
  },
} as const;

/** The capability with which a resume says how much of the catalog it holds. */
export const CATALOG_HELD = {
  name: "catalog",
  layout: { edition: "varUint", position: "varUint" },
} as const;

/** The credit with which a client that knows CATALOG starts. */
export const FIRST_CREDIT = 4096;

/** A PIECE of a resource in zlib's format, which is `length` bytes in all. */
export const DEFLATED = {
  extOpcode: 13,
  layout: { id: "varUint", offset: "varUint", length: "varUint" },
} as const;

/** The server's game as JSON, before a `GAME_MISMATCH`, for a client that can adapt to it. */
export const DEFINITION = { extOpcode: 14, layout: "text" } as const;

/** The game's own words, before a close with `REFUSED`, whose reason has room for few. */
export const REFUSAL = { extOpcode: 15, layout: { reason: "text", message: "text" } } as const;

/** The client has all that it saw of its first frame. It is sent once on each connection. */
export const READY = { extOpcode: 16, layout: {} } as const;

/** A client asks whether its WebSocket still works, and the server sends the same back. */
export const PING = { extOpcode: 17, layout: {} } as const;

/** Tracked packets are all that the datagram lane carries. */
export function isTracked(extOpcode: number): boolean {
  return extOpcode === PACKET || extOpcode === COPY;
}

/** The extension opcodes that an end understands. Those that it does not, it ignores. */
export function knownExtensions(hasDatagrams: boolean, inflates: boolean = true): number[] {
  const first = Array.from({ length: hasDatagrams ? COPY : CREDIT.extOpcode }, (_, at) => at + 1);
  const later = [
    CATALOG,
    ...(inflates ? [DEFLATED] : []),
    REFUSAL,
    READY,
    ...(hasDatagrams ? [PING] : []),
  ];
  return [...first, ...later.map(({ extOpcode }) => extOpcode)];
}
