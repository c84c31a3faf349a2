import type { RoomMetadata } from "@rask/connection";
import type { Kind } from "../kinds.ts";
import type { Life } from "./room-saver.ts";

/** What a room is opened with. */
export interface RoomPlan {
  readonly name: string;
  readonly kind: Kind;
  readonly metadata: RoomMetadata;
  readonly hidden?: boolean;
  /** What `loadRoom` gets. */
  readonly options?: unknown;
  /** The server opens it, and not a client who is about to enter. */
  readonly isCreated?: boolean;
  /** Only a room from a save has it. */
  readonly restored?: { readonly tick: number; readonly follows: Life["follows"] };
}
