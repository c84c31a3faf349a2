import type { FieldCodec } from "../definition/field-codec.ts";
import { PLAYER_TYPE } from "../definition/schema.ts";
import { PACKET_FIELD_BYTES, type Shape } from "../definition/shape.ts";
import type { ReadonlyEntity } from "../world/frame.ts";

/** With the hidden count of teleports. */
const PACKET_BITS = 8 * PACKET_FIELD_BYTES + 4;

/** The fields whose changes can be shared: they always fit a packet, and do not depend on a group. */
export function sharedMaskOf({ fields, flagCount, groupMask }: Shape): number {
  let mask = ((1 << flagCount) - 1) & ~groupMask;
  let bits = 0;
  for (const { codec, flag } of fields) {
    const more = maxChangeBits(codec);
    if (bits + more <= PACKET_BITS) bits += more;
    else mask &= ~(1 << flag);
  }
  return mask;
}

/** With a bit or two for each part, to say whether it has changed. */
function maxChangeBits({ nesting, maxBits }: FieldCodec): number {
  if (!nesting) return maxBits;
  if (nesting.kind === "optional") return 2 + maxChangeBits(nesting.item);
  if (nesting.kind !== "struct") return Infinity;
  return nesting.members.reduce((bits, [, member]) => bits + 1 + maxChangeBits(member), 2);
}

/**
 * One frame's public changes to entities that peers already have. A peer that is up to date takes
 * them as they are, with no bookkeeping for each, and a format can encode them once in a row.
 */
export class SharedUpdates {
  /** The frame before, which they build on. */
  readonly base: number;
  readonly entities: ReadonlyEntity[] = [];
  readonly masks: number[] = [];
  /** For each, the player who must not get it from here, or 0. */
  readonly skippedBy: number[] = [];

  constructor(base: number) {
    this.base = base;
  }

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
