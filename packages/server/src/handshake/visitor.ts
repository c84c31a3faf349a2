import { type Clock, RaskError } from "@rask/connection";
import type { Extension, HELLO, Payload, Wire } from "@rask/connection/internal-server";
import type { PlayerState } from "@rask/replication";
import type { RoomDirectory } from "../directory/room-directory.ts";
import type { RoomFilter } from "../lobby/listings.ts";
import type { RoomFinder } from "../lobby/room-finder.ts";
import type { RoomWatchers } from "../lobby/room-watchers.ts";
import type { Connection } from "../net/connection.ts";
import type { Arrival } from "../net/socket.ts";
import type { ServerOptions } from "../options.ts";
import type { Reporter } from "../reporter.ts";
import type { Seat } from "../rooms/seat.ts";
import type { Session } from "../rooms/session.ts";
import type { Settings } from "../settings.ts";
import { startTimeout } from "../timeout.ts";

export type Hello = Payload<typeof HELLO>;

export interface HandshakeParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly wire: Wire;
  readonly reporter: Reporter;
  readonly directory: RoomDirectory;
  readonly finder: RoomFinder;
  readonly watchers: RoomWatchers;
  readonly authenticate: ServerOptions["authenticate"];
  /** A plain client has no HELLO. */
  openSession(connection: Connection, seat: Seat, hello: Hello | undefined): Session;
  openWatch(connection: Connection, filter: RoomFilter): void;
}

/** A client that is not admitted yet: its time, and its count against its address. */
export class Visitor {
  readonly parts: HandshakeParts;
  readonly connection: Connection;
  readonly arrival: Arrival;
  /** A plain client cannot know when it is admitted, so its newest state is kept until then. */
  earlyState: PlayerState | undefined;
  readonly #hangUp: AbortController = new AbortController();
  readonly #endCount: () => void;
  readonly #cancelTimeout: () => void;
  #cancelWait: (() => void) | undefined;
  #isInGameCode: boolean = false;

  constructor(
    parts: HandshakeParts,
    connection: Connection,
    arrival: Arrival,
    endCount: () => void,
  ) {
    const { handshakeMs } = parts.settings.limits;
    this.parts = parts;
    this.connection = connection;
    this.arrival = arrival;
    this.#endCount = endCount;
    this.#cancelTimeout = startTimeout(parts.clock, handshakeMs, () => {
      const message = `The client was not admitted within handshakeMs (${handshakeMs}).`;
      connection.fail(new RaskError("HANDSHAKE_TIMEOUT", message));
      this.finish();
    });
  }

  get signal(): AbortSignal {
    return this.#hangUp.signal;
  }

  /** Never ends if the connection does. Without a wait, there is no promise to wait for either. */
  wait(waitMs: number): Promise<void> | undefined {
    if (waitMs <= 0) return undefined;
    return new Promise(
      (resolve) => (this.#cancelWait = this.parts.clock.schedule(waitMs, resolve)),
    );
  }

  /** Hanging up does not stop a hook, so the call goes on counting against the address. */
  async inGameCode<Result>(work: () => Result | PromiseLike<Result>): Promise<Result> {
    this.#isInGameCode = true;
    try {
      return await work();
    } finally {
      this.#isInGameCode = false;
      if (!this.connection.isOpen) this.finish();
    }
  }

  /** Sends what anyone may ask for, once `listingWaitMs` has passed. */
  publish(message: Extension): void {
    this.connection.meter.listed(message.payload.length);
    this.connection.socket.send(message);
  }

  ended(error: RaskError): void {
    if (!this.#isInGameCode) this.finish();
    this.#hangUp.abort(error);
  }

  finish(): void {
    this.#cancelTimeout();
    this.#cancelWait?.();
    this.#endCount();
  }
}
