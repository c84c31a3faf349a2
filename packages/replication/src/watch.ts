import type { EntityRecord } from "./entity-record.ts";
import type { View } from "./view.ts";

/**
 * What one peer has of one entity, as frame numbers. The fields that changed after `sent` are
 * unsent, and those that changed after `acked` are unacknowledged. Frame 0 means nothing yet.
 */
export class Watch {
  readonly view: View;
  readonly record: EntityRecord;
  sent: number = 0;
  acked: number = 0;
  /** The frame that the latest packet with this entity built on. */
  base: number = 0;
  /** The frame since which it waits to be sent, or 0. */
  queuedIn: number = 0;
  /** The peer may hold the entity, so it must be told when that goes. */
  told: boolean;
  /** "gone": the peer is yet to acknowledge the despawn. "done": nothing more is owed. */
  phase: "seen" | "gone" | "done" = "seen";

  constructor(view: View, record: EntityRecord, told: boolean) {
    this.view = view;
    this.record = record;
    this.told = told;
  }
}
