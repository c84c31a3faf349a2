// What each thing that a client causes counts for. The rates are in ../limits.ts.
import { RaskError, type RaskErrorCode } from "@rask/connection";
import type { Limits } from "../limits.ts";

/** In events, toward `eventsPerSecond`. */
export const EVENT_COSTS = {
  received: 1,
  /** For each player to whom a handler sends an event. */
  queued: 1 / 10,
  /** An input or a fragment in a packet, whether it is new or not. */
  item: 1 / 20,
  /** A byte of an event with parts, where it can stand for several objects. */
  nestedByte: 1 / 100,
} as const;

/** In handshakes, toward `handshakesPerSecond`. */
export const HANDSHAKE_COSTS = {
  begun: 1,
  /** A seat that is left at once has had all this sent for nothing. */
  briefVisit: 3,
  briefVisitForEachEntityOrResource: 1 / 100,
  forEachListedByte: 1 / 4096,
} as const;

/** A visit that ends sooner was no game. */
export const BRIEF_MS = 2000;
/** A real client whose network is back has resumed by then. */
export const RESUME_GRACE_MS = 5000;

/** How many seconds' worth of each rate may be used at once. */
export const BURST_SECONDS = { events: 2, handshakes: 10, resumes: 5, downloads: 8, repeats: 4 };

/** A client downloads a resource once more if it arrived damaged. */
export const FREE_DOWNLOADS = 2;
/** A piece that is shorter only for want of credit is a splinter, and never free. */
export const SPLINTER_BYTES = 1024;
/** Sending any piece takes about as long as sending so many bytes more. */
export const PIECE_COST_BYTES = 4096;

/** A message up to this long is paid for by `messagesPerSecond` alone. */
export const FREE_CONTROL_BYTES = 64;
/** For each resource on offer, a client may ask for it and ask again. */
export const REQUEST_BYTES_FOR_EACH_RESOURCE = 128;
/** A client cannot save up more free answers than a long stall leaves it owing. */
export const MAX_FREE_ANSWERS = 4096;

/** An attempt at a lane costs the server native objects. */
export const LANE_ATTEMPTS_PER_SECOND = 2;
/** Sockets beyond `maxConnections`. Only its HELLO tells whether one comes for a seat that is kept. */
export const SPARE_SOCKETS = 512;

/** A refusal that names its limit. */
export function overLimit(
  code: RaskErrorCode,
  what: string,
  limits: Limits,
  name: keyof Limits,
): RaskError {
  return new RaskError(code, `${what} ${name} (${limits[name]}).`);
}
