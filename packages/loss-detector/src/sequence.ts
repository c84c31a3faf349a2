// A packet's *number* counts from 1 and never wraps. Its *sequence* is the low 16 bits of that.
export const SEQUENCE_MASK = 0xffff;

/** A receiver takes a sequence that is further ahead than this for an old one. */
export const MAX_LEAD = 0x7fff;

/** The highest number up to `limit` that has this sequence. */
export function numberUpTo(limit: number, sequence: number): number {
  return limit - ((limit - sequence) & SEQUENCE_MASK);
}

/** How far a sequence is ahead of a number, or behind it if negative, by the shorter way. */
export function lead(sequence: number, number: number): number {
  return ((sequence - number) << 16) >> 16;
}
