import type { ReadonlyEntity } from "../world/frame.ts";

/** A peer's view, as those who decide what it shows may use it. */
export interface Viewer {
  readonly player: number;
  /** With those whose despawn is unacknowledged. */
  shown(): Iterable<ReadonlyEntity>;
  show(entity: ReadonlyEntity, visible: boolean): void;
  enqueue(acks: EntityAcks): void;
  /** Takes a public change of an entity that came into view by frame `shownIn`. False if it must be queued. */
  pick(entity: ReadonlyEntity, mask: number, shownIn: number): boolean;
}

/**
 * What one peer has of one entity, as frame numbers. The fields that changed after `sent` are
 * unsent, and those that changed after `acked` are unacknowledged. Frame 0 means nothing yet. The
 * view's watermark stands in for either where it is further.
 */
export class EntityAcks {
  readonly viewer: Viewer;
  readonly entity: ReadonlyEntity;
  /** The frame in which the entity came into view. */
  readonly since: number;
  sent: number = 0;
  /** The last frame that `sent` took over from a lap. It has arrived if the packets after it have. */
  sentByLap: number = 0;
  acked: number = 0;
  ackedBefore: number = 0;
  /** The frame that the latest packet with this entity built on. */
  base: number = 0;
  /** The frame since which it waits to be sent, or 0. */
  queuedIn: number = 0;
  /** The peer may hold the entity, so it must be told when that goes. */
  told: boolean;
  /** "gone": the peer is yet to acknowledge the despawn. "done": nothing more is owed. */
  phase: "seen" | "gone" | "done" = "seen";

  constructor(viewer: Viewer, entity: ReadonlyEntity, since: number, told: boolean) {
    this.viewer = viewer;
    this.entity = entity;
    this.since = since;
    this.told = told;
  }
}
