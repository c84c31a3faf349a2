import type { LaneName, RaskError } from "@rask/connection";

/** A seat's present connection, in the protocol that the client speaks. */
export interface Session {
  readonly lane: LaneName;
  /** Called each tick. Throws why the connection must end. */
  flush(nowMs: number, withData: boolean): void;
  /** Sends the newest frame and the events that still wait, just before a close. */
  drain?(): void;
  /** Ends the connection without calling the seat back. */
  close(error: RaskError): void;
}
