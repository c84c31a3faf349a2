import {
  LONG_EVENTS,
  type Payload,
  SHORT_EVENT_BYTES,
  type WELCOME,
} from "@rask/connection/internal-client";
import type { Schema } from "@rask/replication/internal-client";
import type { ConnectOptions } from "../options.ts";
import type { Hello } from "./handshake.ts";
import type { Parts } from "./socket.ts";

export type Welcome = Payload<typeof WELCOME>;

/** What a client has its seat on. The three that can change do so only when its room is restored. */
export interface Settings extends Parts {
  readonly options: ConnectOptions;
  /** What the wire follows: the own one, or else the server's, adapted to it. */
  schema: Schema;
  readonly ownSchema: Schema;
  /** The URL that was asked first. A redirect may have led elsewhere. */
  readonly address: string;
  hello: Hello;
  welcome: Welcome;
}

/** The longest event that the server takes. */
export function maxEventBytes({ maxMessageBytes, capabilities }: Welcome): number {
  return Math.min(maxMessageBytes, capabilities.has(LONG_EVENTS) ? Infinity : SHORT_EVENT_BYTES);
}
