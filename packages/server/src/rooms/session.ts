import type { LaneName, RaskError } from "@rask/connection";
import type { Resource } from "../resources/resource.ts";

/** A seat's present connection, in the protocol that the client speaks. */
export interface Session {
  readonly lane: LaneName;
  /** Called each tick. Throws why the connection must end. */
  flush(nowMs: number, withData: boolean): void;
  resourceChanged(resource: Resource, removed: boolean): void;
  /** Sends the state and the events that still wait, just before a close. */
  drain?(): void;
  /** Ends the connection without calling the seat back. */
  close(error: RaskError): void;
}
