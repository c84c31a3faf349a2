import type { Payload, WELCOME } from "@rask/connection/internal-client";
import type { Schema } from "@rask/replication/internal-client";
import type { ConnectOptions } from "../options.ts";
import type { Hello } from "./handshake.ts";
import type { Parts } from "./socket.ts";

export type Welcome = Payload<typeof WELCOME>;

/** All that is fixed once a client has its seat. */
export interface Settings extends Parts {
  readonly options: ConnectOptions;
  readonly schema: Schema;
  /** The URL that was asked first. A redirect may have led elsewhere. */
  readonly address: string;
  readonly hello: Hello;
  readonly welcome: Welcome;
}
