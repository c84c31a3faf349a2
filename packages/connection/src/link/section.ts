import type { BitReader, BitWriter } from "@rask/protocol-codec";

/** The circumstances of the packet that is about to be written. */
export interface Sending {
  readonly nowMs: number;
  /** This packet, or one before it, may be lost. */
  readonly lossy: boolean;
  /** The link is closing. All that is written now arrives, and in order. */
  readonly isLast: boolean;
}

/**
 * One kind of content in a tracked packet, such as state or events. A packet's body is its link's
 * sections in order, and one that has nothing to say is a single zero bit.
 */
export interface Section<Content = unknown, Receipt = unknown> {
  /** A round of sending begins, with this many bytes to spend. */
  plan?(budgetBytes: number, nowMs: number): void;
  hasData(sending: Sending): boolean;
  /**
   * Only called if it has data. Returns what it wants a verdict on, if anything. The section that
   * `isFirst` in its packet will never get more room, so it must write something whatever the limit.
   */
  write(
    writer: BitWriter,
    limitBits: number,
    sending: Sending,
    isFirst: boolean,
  ): Receipt | undefined;
  settle(receipt: Receipt, arrived: boolean): void;
  /** All that was in flight has been settled as lost, and the last packets follow. */
  beforeLast?(): void;
  /**
   * Asked of the first section alone, before the packet's header is read. If the content builds on
   * something that this end lacks, the packet is left unacknowledged, and so counts as lost.
   */
  canRead?(reader: BitReader): boolean;
  /** Must deliver nothing: the rest of the packet may still prove malformed. */
  read(reader: BitReader): Content;
}
