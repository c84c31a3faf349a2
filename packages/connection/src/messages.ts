// The extension messages. docs/protocol.md describes each one.

/** The WebSocket subprotocol of native clients. */
export const NATIVE_PROTOCOL = "rask.1";
/** The subprotocol that a plain client offers beside its token. */
export const PLAIN_PROTOCOL = "tuesday";
export const PLAIN_TOKEN_PREFIX = "Token-";

/** How a value is laid out: a method of the bit writer, a counted list, or fields in order. */
export type Layout =
  "varUint" | "text" | "bytes" | readonly [Layout] | { readonly [field: string]: Layout };

export type ValueOf<L> = L extends "varUint"
  ? number
  : L extends "text"
    ? string
    : L extends "bytes"
      ? Uint8Array
      : L extends readonly [infer Item]
        ? readonly ValueOf<Item>[]
        : { readonly [Field in keyof L]: ValueOf<L[Field]> };

export interface Control<L extends Layout = Layout> {
  readonly extOpcode: number;
  readonly layout: L;
}

export type Payload<C extends Control> = ValueOf<C["layout"]>;

/** A tracked packet. Its payload starts with the loss header, so it has no layout. */
export const PACKET = 1;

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
  },
} as const;

// What a HELLO asks for.
export const TO_JOIN = 0;
export const TO_RESUME = 1;
/** A resume by a client that has nothing but the token, as after a reload. */
export const TO_RESTART = 2;
export const TO_LIST = 3;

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
  },
} as const;

export const REDIRECT = { extOpcode: 4, layout: { url: "text", room: "text" } } as const;

export const ROOMS = {
  extOpcode: 5,
  layout: [
    { name: "text", players: "varUint", capacity: "varUint", locked: "varUint", metadata: "text" },
  ],
} as const;

export const MANIFEST = {
  extOpcode: 6,
  layout: {
    entries: [
      {
        id: "varUint",
        type: "varUint",
        size: "varUint",
        name: "text",
        hash: "bytes",
        pages: [{ name: "text", id: "varUint" }],
      },
    ],
    removed: ["varUint"],
  },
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

/** Tracked packets are all that the datagram lane carries. */
export function isTracked(extOpcode: number): boolean {
  return extOpcode === PACKET || extOpcode === COPY;
}

/** The extension opcodes that an end understands. Those that it does not, it ignores. */
export function knownExtensions(hasDatagrams: boolean): number[] {
  return Array.from({ length: hasDatagrams ? 11 : 9 }, (_, index) => index + 1);
}
