import { createHash, randomBytes } from "node:crypto";
import { RaskError } from "@rask/connection";

const SECRET_LENGTH = 24;

export const newSecret = (): string => randomBytes((SECRET_LENGTH * 3) / 4).toString("base64url");

/** Only hashes are kept and compared, so neither a save nor the time of a lookup tells of a secret. */
export const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex");

/** What a client shows to resume is a secret, and then the id of the room's life that it knows. */
export const hashOfSecret = (shown: string): string => hashOf(shown.slice(0, SECRET_LENGTH));
export const lifeIn = (shown: string): string => shown.slice(SECRET_LENGTH);

/** Who may resume a seat. */
export class SeatKey {
  /** For the WELCOME. That of a restored seat is known only when its client shows it. */
  secret: string = newSecret();
  /** The second is of the secret that a reloaded page came with. It needs that again if its WELCOME is lost. */
  hashes: readonly [current: string, former?: string] = [hashOf(this.secret)];
  /** The number of the last attempt to resume that got through. */
  #attempt: number = 0;

  fits(hash: string): boolean {
    return this.hashes.includes(hash);
  }

  /** Uses a secret that fits. Throws if a later client or a later attempt has the seat. */
  turn(shown: string, attempt: number, restart: boolean): void {
    const hash = hashOfSecret(shown);
    if (!restart && hash !== this.hashes[0]) {
      throw new RaskError("REPLACED", "Another client has taken the seat.");
    }
    if (!restart && attempt <= this.#attempt) {
      throw new RaskError("TIMEOUT", "A later attempt has resumed the seat.");
    }
    // The page before a reload knows a state and event numbers that no longer hold, so it is locked out.
    this.secret = restart ? newSecret() : shown.slice(0, SECRET_LENGTH);
    if (restart) this.hashes = [hashOf(this.secret), hash];
    this.#attempt = restart ? 0 : attempt;
  }
}
