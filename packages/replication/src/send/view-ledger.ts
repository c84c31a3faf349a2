import { GONE, WHOLE } from "../format/downlink.ts";
import type { ReadonlyEntity } from "../world/frame.ts";
import { AckWatermark } from "./ack-watermark.ts";
import type { EntityAcks } from "./entity-acks.ts";
import type { Lap } from "./lap.ts";

/** What one player has of each entity that it is shown, and which fields it may have. */
export class ViewLedger {
  readonly acks: Map<ReadonlyEntity, EntityAcks> = new Map();
  readonly watermark: AckWatermark = new AckWatermark();
  groups: ReadonlySet<string> = new Set();
  unackedDespawns: number = 0;
  lap: Lap | undefined = undefined;
  readonly player: number;
  /** By slot, what `seen` has found. */
  readonly #seen: (EntityAcks | undefined)[] = [];

  constructor(player: number) {
    this.player = player;
  }

  /** The record of an entity in view. It fills a table as long as the world, so it is for whole views. */
  seen(entity: ReadonlyEntity): EntityAcks | undefined {
    const table = this.#seen;
    while (table.length <= entity.slot) table.push(undefined);
    const known = table[entity.slot];
    if (known?.entity === entity) return known;
    const acks = this.acks.get(entity);
    return acks?.phase === "seen" ? (table[entity.slot] = acks) : undefined;
  }

  /** The frame of an entity that the peer has acknowledged, or else that it was last sent. */
  baseOf(acks: EntityAcks, acked: boolean): number {
    const all = acked ? this.watermark.acked : this.watermark.sent;
    const own = acked
      ? acks.acked
      : this.lap
        ? Math.max(acks.sent, this.lap.frameOf(acks))
        : acks.sent;
    return Math.max(own, all >= acks.since ? all : 0);
  }

  /** A frame of the entity before `base` that the peer has too, or 0. */
  beforeOf(acks: EntityAcks, acked: boolean, base: number): number {
    const { watermark } = this;
    let before = acked ? acks.ackedBefore : acks.base;
    if (base === (acked ? watermark.acked : watermark.sent)) {
      before = acked ? watermark.ackedBefore : watermark.sentBefore;
    }
    return before >= acks.since && before < base ? before : 0;
  }

  allowedOf({ owner, group, shape }: ReadonlyEntity): number {
    if (owner === this.player) return (1 << shape.flagCount) - 1;
    return shape.publicMask | (group !== undefined && this.groups.has(group) ? shape.groupMask : 0);
  }

  /** What a peer that has frame `base` of an entity lacks of it. */
  maskFor({ entity, phase }: EntityAcks, base: number): number {
    if (phase !== "seen") return phase === "gone" ? GONE : 0;
    const allowed = this.allowedOf(entity);
    return base < entity.wholeSince ? allowed | WHOLE : entity.changedSince(base) & allowed;
  }

  hide(acks: EntityAcks): void {
    const { slot } = acks.entity;
    if (slot < this.#seen.length && this.#seen[slot] === acks) this.#seen[slot] = undefined;
    acks.phase = "gone";
    this.unackedDespawns++;
  }

  /** For a hidden entity of which the peer is owed nothing more. */
  forget(acks: EntityAcks): void {
    acks.phase = "done";
    this.unackedDespawns--;
    this.acks.delete(acks.entity);
  }

  /** Takes all that is unacknowledged for lost, since a lap keeps no record of what that is. */
  rewind(): void {
    this.lap = undefined;
    this.watermark.fallBack();
    for (const acks of this.acks.values()) {
      if (acks.phase !== "seen") continue;
      acks.sent = this.baseOf(acks, true);
      acks.sentByLap = 0;
      if (acks.sent < acks.entity.lastChangedIn) acks.viewer.enqueue(acks);
    }
  }

  /** Takes the verdict on the version of `frame`, which built on `base`. */
  settle(acks: EntityAcks, frame: number, base: number, arrived: boolean): void {
    const acked = this.baseOf(acks, true);
    if (arrived && (base <= acked || base === acks.sentByLap)) {
      if (frame > acked) acks.ackedBefore = acked;
      acks.acked = Math.max(acked, frame);
    } else if (acked < frame && (acks.sent === frame || acks.base > acked)) {
      // No later packet makes up for this one, or for the lost one that it built on.
      acks.sent = acked;
      this.watermark.fallBack();
      acks.viewer.enqueue(acks);
    }
  }
}
