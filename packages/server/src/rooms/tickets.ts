import { createHash, randomBytes } from "node:crypto";
import { type Clock, RaskError } from "@rask/connection";

interface Reservation {
  readonly user: unknown;
  readonly cancelExpiry: () => void;
}

const SECRET_BYTES = 18;
/** A secret, and the name of its room, by which any server can send the client on. */
const TICKET = /^[\w-]{24}\.([\w-]+)$/;

/** It says the same of every ticket, and never quotes one. */
export const badTicket = (): RaskError =>
  new RaskError("BAD_TICKET", "The ticket is used, has run out, or is not for this room.");

export function roomOfTicket(ticket: string): string {
  const room = TICKET.exec(ticket)?.[1];
  if (!room) throw badTicket();
  return Buffer.from(room, "base64url").toString();
}

/** The seats that one room holds for clients who have yet to come. */
export class Tickets {
  readonly #room: string;
  readonly #clock: Clock;
  readonly #ticketMs: number;
  readonly #expired: () => void;
  /** By hash, so that the time of a lookup tells nothing of a secret. */
  readonly #held: Map<string, Reservation> = new Map();

  constructor(room: string, clock: Clock, ticketMs: number, expired: () => void) {
    this.#room = Buffer.from(room).toString("base64url");
    this.#clock = clock;
    this.#ticketMs = ticketMs;
    this.#expired = expired;
  }

  get size(): number {
    return this.#held.size;
  }

  issue(user: unknown): string {
    const ticket = `${randomBytes(SECRET_BYTES).toString("base64url")}.${this.#room}`;
    const hash = hashOf(ticket);
    const cancelExpiry = this.#clock.schedule(this.#ticketMs, () => {
      this.#held.delete(hash);
      this.#expired();
    });
    this.#held.set(hash, { user, cancelExpiry });
    return ticket;
  }

  /** Returns the user that it was issued for. The caller must hold the seat from now on. */
  spend(ticket: string): unknown {
    const hash = hashOf(ticket);
    const reservation = this.#held.get(hash);
    if (!reservation) throw badTicket();
    this.#held.delete(hash);
    reservation.cancelExpiry();
    return reservation.user;
  }

  clear(): void {
    for (const { cancelExpiry } of this.#held.values()) cancelExpiry();
    this.#held.clear();
  }
}

function hashOf(ticket: string): string {
  return createHash("sha256").update(ticket).digest("base64");
}
