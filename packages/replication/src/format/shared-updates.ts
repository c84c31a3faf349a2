import { PLAYER_TYPE } from "../definition/schema.ts";
import type { ReadonlyEntity } from "../world/frame.ts";

/**
 * One frame's public changes to entities that peers already have. A peer that is up to date takes
 * them as they are, with no bookkeeping for each, and a format can encode them once in a row.
 */
export class SharedUpdates {
  readonly entities: ReadonlyEntity[] = [];
  readonly masks: number[] = [];
  /** For each, the player who must not get it from here, or 0. */
  readonly skippedBy: number[] = [];

  /** Returns false if the owner needs more than the others, and so must be sent it by itself. */
  add(entity: ReadonlyEntity, mask: number): boolean {
    const { shape, owner = 0 } = entity;
    const publicMask = mask & shape.publicMask;
    if (publicMask !== 0) {
      this.entities.push(entity);
      this.masks.push(publicMask);
      this.skippedBy.push(publicMask !== mask || shape.index === PLAYER_TYPE ? owner : 0);
    }
    return publicMask === mask;
  }

  /** The first index from `from` on that is meant for the player, or the length. */
  nextFor(player: number, from: number): number {
    while (from < this.entities.length && this.skippedBy[from] === player) from++;
    return from;
  }
}
