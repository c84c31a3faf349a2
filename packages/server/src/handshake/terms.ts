// What a client asks for, read from its URL and its HELLO.
import { RaskError, type RoomMetadata } from "@rask/connection";
import {
  isBadInput,
  KIND,
  NO_CREATE,
  SPECTATOR,
  TICKET,
  type Wire,
} from "@rask/connection/internal-server";
import { BitReader } from "@rask/protocol-codec";
import type { Fields } from "@rask/replication/internal-server";
import type { Kind } from "../kinds.ts";
import { parseMatch } from "../rooms/metadata.ts";
import { checkName } from "../rooms/room-names.ts";
import { badTicket, roomOfTicket } from "../rooms/tickets.ts";
import type { Hello, Visitor } from "./visitor.ts";

export interface Terms {
  /** Undefined asks for any free seat. */
  readonly name: string | undefined;
  readonly kind: string | undefined;
  readonly match: RoomMetadata | undefined;
  readonly ticket: string | undefined;
  readonly spectator: boolean;
  /** Whether a room may be opened for it. */
  readonly creates: boolean;
}

export function termsOf(visitor: Visitor, hello: Hello | undefined): Terms {
  const { wire } = visitor.parts;
  const ticket = hello && textOf(wire, hello, TICKET);
  const spectator = !!hello?.capabilities.has(SPECTATOR);
  const named = nameInPath(visitor);
  const name = ticket === undefined ? named : nameOnTicket(visitor, ticket);
  if (ticket !== undefined && (spectator || (named ?? name) !== name)) throw badTicket();
  if (spectator && name === undefined) {
    throw new RaskError("ROOM_NOT_FOUND", "A spectator must name its room.");
  }
  return {
    name,
    kind: hello && textOf(wire, hello, KIND),
    match: parseMatch(hello?.match ?? ""),
    ticket,
    spectator,
    creates: ticket === undefined && !spectator && !hello?.capabilities.has(NO_CREATE),
  };
}

export function textOf(
  wire: Wire,
  { capabilities }: Hello,
  term: typeof KIND | typeof TICKET,
): string | undefined {
  const bytes = capabilities.get(term.name);
  return bytes && wire.unpack(term, bytes)[0];
}

export function paramsOf({ schema: { params } }: Kind, hello: Hello | undefined): Fields {
  if (!hello) return Object.freeze(params.toFields(params.store({}, false)));
  try {
    const reader = new BitReader(hello.params);
    const values = params.read(reader);
    reader.end();
    return Object.freeze(params.toFields(values));
  } catch (cause) {
    if (!isBadInput(cause)) throw cause;
    throw new RaskError("BAD_MESSAGE", "The join parameters are malformed.", { cause });
  }
}

function nameInPath({ arrival, parts }: Visitor): string | undefined {
  let name: string;
  try {
    name = decodeURIComponent(arrival.path);
  } catch {
    throw new RaskError("BAD_ROOM_NAME", "The path is not percent-encoded UTF-8.");
  }
  return name === "" ? undefined : checkName(name, parts.settings.limits);
}

function nameOnTicket({ parts }: Visitor, ticket: string): string {
  try {
    return checkName(roomOfTicket(ticket), parts.settings.limits);
  } catch {
    throw badTicket();
  }
}
