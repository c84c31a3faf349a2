/** A packet's place among those of one view. */
export interface Stamp {
  readonly frame: number;
  readonly index: number;
  readonly epoch: number;
  /** With this packet, every change up to its frame had been sent. */
  readonly completes: boolean;
}

/**
 * The frames up to which a peer was sent, and has acknowledged, everything that it sees. While
 * packets arrive in order, these two numbers stand for those of each of its entities, so a change costs
 * no bookkeeping for each peer. Any loss falls back on the entities' own.
 */
export class AckWatermark {
  sent: number = 0;
  acked: number = 0;
  /** What each was until then. Two frames tell how an entity moves. */
  sentBefore: number = 0;
  ackedBefore: number = 0;
  /** Nothing has gone wrong since the packet that set `acked` was written. */
  holds: boolean = false;
  /** Every packet that was under way when something last went wrong has had its verdict. */
  isCalm: boolean = true;
  /** Counts what has gone wrong. A packet from an earlier epoch may build on something lost. */
  #epoch: number = 0;
  #written: number = 0;
  #settled: number = 0;

  stamp(frame: number, completes: boolean): Stamp {
    if (completes && frame !== this.sent) {
      this.sentBefore = this.sent;
      this.sent = frame;
    }
    return { frame, index: this.#written++, epoch: this.#epoch, completes };
  }

  /** Whether `settle` would return true, if the packet arrived. */
  expects({ index, epoch }: Stamp): boolean {
    return index === this.#settled && epoch === this.#epoch;
  }

  /** Returns whether the packet arrived on top of all that it built on. */
  settle({ frame, index, epoch, completes }: Stamp, arrived: boolean): boolean {
    if (index !== this.#settled++ || !arrived) this.fallBack();
    if (epoch !== this.#epoch) return false;
    this.isCalm = true;
    if (completes) {
      if (frame !== this.acked) this.ackedBefore = this.acked;
      this.acked = frame;
      this.holds = true;
    }
    return true;
  }

  fallBack(): void {
    this.#epoch++;
    this.sent = this.acked;
    this.sentBefore = this.ackedBefore;
    this.holds = this.isCalm = false;
  }
}
