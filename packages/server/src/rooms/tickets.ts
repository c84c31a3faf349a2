import { type Clock, RaskError } from "@rask/connection";
import { hashOf, newSecret } from "./seat-key.ts";

export interface Reservation {
  readonly hash: string;
  readonly user: unknown;
  /** By the calendar, which other processes share. */
  readonly expiresAt: number;
}

interface TicketRoom {
  readonly name: string;
  readonly door: { advance(): void };
  readonly saver: { soon(): void } | undefined;
}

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
  readonly #room: TicketRoom;
  readonly #clock: Clock;
  readonly #ticketMs: number;
  /** By hash, each with what cancels its expiry. */
  readonly #held: Map<string, [Reservation, () => void]> = new Map();

  constructor(room: TicketRoom, clock: Clock, ticketMs: number) {
    this.#room = room;
    this.#clock = clock;
    this.#ticketMs = ticketMs;
  }

  get size(): number {
    return this.#held.size;
  }

  all(): Reservation[] {
    return Array.from(this.#held.values(), ([reservation]) => reservation);
  }

  issue(user: unknown): string {
    const ticket = `${newSecret()}.${Buffer.from(this.#room.name).toString("base64url")}`;
    this.#hold(
      { hash: hashOf(ticket), user, expiresAt: Date.now() + this.#ticketMs },
      this.#ticketMs,
    );
    this.#room.saver?.soon();
    return ticket;
  }

  restore(reservation: Reservation): void {
    const leftMs = Math.min(this.#ticketMs, reservation.expiresAt - Date.now());
    if (leftMs > 0) this.#hold(reservation, leftMs);
  }

  /** Returns the user that it was issued for. The caller must hold the seat from now on. */
  spend(ticket: string): unknown {
    const held = this.#held.get(hashOf(ticket));
    if (!held) throw badTicket();
    const [{ hash, user }, cancelExpiry] = held;
    this.#held.delete(hash);
    cancelExpiry();
    this.#room.saver?.soon();
    return user;
  }

  clear(): void {
    for (const [, cancelExpiry] of this.#held.values()) cancelExpiry();
    this.#held.clear();
  }

  #hold(reservation: Reservation, leftMs: number): void {
    const expire = (): void => {
      this.#held.delete(reservation.hash);
      this.#room.door.advance();
    };
    this.#held.set(reservation.hash, [reservation, this.#clock.schedule(leftMs, expire)]);
  }
}
