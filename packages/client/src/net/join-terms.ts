import { RaskError } from "@rask/connection";
import {
  KIND,
  NO_CREATE,
  SPECTATOR,
  TICKET,
  TO_JOIN_ON_TERMS,
  type Wire,
} from "@rask/connection/internal-client";
import type { ConnectOptions } from "../options.ts";
import type { Hello } from "./handshake.ts";

type Terms = Pick<ConnectOptions, "kind" | "ticket" | "create" | "spectator" | "protocol">;
type Term = [name: string, value: Uint8Array];

/** The capabilities of a HELLO that stand for these options. */
export function termsOf(wire: Wire, options: Terms): Term[] {
  const terms: Term[] = [];
  for (const term of [KIND, TICKET]) {
    const text = options[term.name];
    if (text === undefined) continue;
    // A ticket that has gone missing must not turn into a join for any free seat.
    if (typeof text !== "string" || !text) {
      throw new RaskError("BAD_OPTION", `${term.name} must be text that is not empty.`);
    }
    terms.push([term.name, wire.bytesOf(term, text)]);
  }
  if (options.create === false) terms.push([NO_CREATE, new Uint8Array()]);
  if (options.spectator) terms.push([SPECTATOR, new Uint8Array()]);
  if (options.spectator && options.ticket) {
    throw new RaskError("BAD_OPTION", "A ticket is for a player's seat, not a spectator's.");
  }
  if (options.protocol === "plain" && terms.length > 0) {
    throw new RaskError("BAD_OPTION", "A plain client has no kind, ticket, create or spectator.");
  }
  return terms;
}

export function onTerms(hello: Hello, terms: readonly Term[]): Hello {
  if (terms.length === 0) return hello;
  const capabilities = new Map([...hello.capabilities!, ...terms]);
  return { ...hello, purpose: TO_JOIN_ON_TERMS, capabilities };
}
