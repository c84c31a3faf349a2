// The events that a packet carries. A reliable one travels as numbered fragments.
import type { BitReader, BitWriter } from "@rask/protocol-codec";

/** The size of every fragment but an event's last. */
export const FRAGMENT_BYTES = 256;
/** How far beyond the oldest missing fragment a sender may go, which bounds the receiver's memory. */
export const FRAGMENT_WINDOW = 1024;
/** The longest event for a peer whose window starts at an event's first fragment, and never slides. */
export const SHORT_EVENT_BYTES = FRAGMENT_WINDOW * FRAGMENT_BYTES;

export interface Fragment {
  /** Undefined for an unreliable event, which is always whole. */
  readonly number: number | undefined;
  readonly last: boolean;
  readonly bytes: Uint8Array;
}

/** The most that a fragment, its fields and the end of the list can take. */
export function bitsOfFragment(bytes: number): number {
  return 3 + 64 + 16 + 8 * bytes + 1;
}

export function writeFragment(writer: BitWriter, { number, last, bytes }: Fragment): void {
  writer.bool(true);
  writer.bool(number !== undefined);
  if (number !== undefined) {
    writer.varUint(number);
    writer.bool(last);
  }
  writer.bytes(bytes);
}

export function readFragments(reader: BitReader): Fragment[] {
  const fragments: Fragment[] = [];
  while (reader.bool()) {
    const number = reader.bool() ? reader.varUint() : undefined;
    fragments.push({ number, last: number === undefined || reader.bool(), bytes: reader.bytes() });
  }
  return fragments;
}
