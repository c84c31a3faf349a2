import type { LaneName, RaskError } from "@rask/connection";

/** Closes the connections of a suspended room. `url` is that of its next server, if it has one yet. */
export type Farewell = (url: string | undefined) => void;

/** A seat's present connection, in the protocol that the client speaks. */
export interface Session {
  readonly lane: LaneName;
  /** Called each tick. Throws why the connection must end. */
  flush(nowMs: number, withData: boolean): void;
  /** Sends the newest frame and the events that still wait, just before a close. */
  drain?(): void;
  /** Stops sending and reading, and leaves the connection open until the farewell. */
  suspend?(error: RaskError): Farewell;
  /** Ends the connection without calling the seat back. */
  close(error: RaskError): void;
}
