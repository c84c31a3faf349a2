import type { EntityRecord } from "../world/entity-record.ts";
import type { View } from "./peer-view.ts";

/**
 * What one peer has of one entity, as frame numbers. The fields that changed after `sent` are
 * unsent, and those that changed after `acked` are unacknowledged. Frame 0 means nothing yet. The
 * view's frontier stands in for either where it is further.
 */
export class Watch {
  readonly view: View;
  readonly record: EntityRecord;
  /** The frame in which the entity came into view. */
  readonly since: number;
  sent: number = 0;
  acked: number = 0;
  /** The frame that the latest packet with this entity built on. */
  base: number = 0;
  /** The frame since which it waits to be sent, or 0. */
  queuedIn: number = 0;
  /** Its claim on a tight budget. */
  score: number = 0;
  /** The peer may hold the entity, so it must be told when that goes. */
  told: boolean;
  /** "gone": the peer is yet to acknowledge the despawn. "done": nothing more is owed. */
  phase: "seen" | "gone" | "done" = "seen";

  constructor(view: View, record: EntityRecord, since: number, told: boolean) {
    this.view = view;
    this.record = record;
    this.since = since;
    this.told = told;
  }
}
