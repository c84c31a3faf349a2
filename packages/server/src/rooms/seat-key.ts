import { randomBytes, timingSafeEqual } from "node:crypto";
import { RaskError } from "@rask/connection";

const newSecret = (): string => randomBytes(18).toString("base64url");

/** Who may resume a seat. */
export class SeatKey {
  #secret: string = newSecret();
  /** The secret that a restarted page came with. It needs that again if its WELCOME is lost. */
  #former: string = this.#secret;
  /** The number of the last attempt to resume that got through. */
  #attempt: number = 0;

  get secret(): string {
    return this.#secret;
  }

  fits(secret: string): boolean {
    return same(secret, this.#secret) || same(secret, this.#former);
  }

  /** Uses a secret that fits. Throws if a later client or a later attempt has the seat. */
  turn(secret: string, attempt: number, restart: boolean): void {
    if (restart) {
      // The page before knows a state and event numbers that no longer hold, so it is locked out.
      this.#former = secret;
      this.#secret = newSecret();
    } else if (secret !== this.#secret) {
      throw new RaskError("REPLACED", "Another client has taken the seat.");
    } else if (attempt <= this.#attempt) {
      throw new RaskError("TIMEOUT", "A later attempt has resumed the seat.");
    }
    this.#attempt = restart ? 0 : attempt;
  }
}

function same(given: string, own: string): boolean {
  if (given.length !== own.length) return false;
  const [a, b] = [Buffer.from(given), Buffer.from(own)];
  return a.length === b.length && timingSafeEqual(a, b);
}
