import type { Context } from "./context.ts";
import { ACK_OFFSET, acknowledges, MASK_BITS, MASK_OFFSET, write16, write32 } from "./header.ts";
import { lead } from "./sequence.ts";

/** Answering at half the mask puts each packet in two headers, so one of them may be lost. */
const MAX_UNANSWERED = 16;

/** What we have seen of the peer's packets, and when we owe it an answer. */
export class ReceivedWindow {
  /** Infinity while no answer is owed. NaN, which is never in the future, without a clock. */
  dueMs = Infinity;
  #oldestOwed = 0;
  #newest = 0;
  #mask = 0;
  /** The number before the first that the peer can send. */
  readonly #origin: number;
  readonly #context: Context;

  constructor(context: Context, origin = 0) {
    this.#context = context;
    this.#origin = this.#newest = origin;
  }

  /** Returns how far the packet is ahead of the newest so far: negative if late, 0 if refused. */
  accept(sequence: number, tolerance: number, hasPayload: boolean): number {
    const ahead = lead(sequence, this.#newest);
    const number = this.#newest + ahead;
    if (ahead > 0) {
      const previous = this.#newest > this.#origin ? 1 : 0;
      // A shift count is taken modulo 32, so shifting by `ahead` in one step fails at 32.
      this.#mask = ahead > MASK_BITS ? 0 : ((this.#mask << 1) | previous) << (ahead - 1);
      this.#newest = number;
    } else if (-ahead > tolerance || number <= this.#origin || acknowledges(this.#mask, -ahead)) {
      return 0;
    } else {
      this.#mask |= 1 << (-ahead - 1);
    }

    const context = this.#context;
    let oldestOwed = this.#oldestOwed;
    if (hasPayload && (!oldestOwed || number < oldestOwed)) {
      if (!oldestOwed) this.dueMs = context.nowMs + context.maxAckDelayMs;
      this.#oldestOwed = oldestOwed = number;
    }
    if (oldestOwed && this.#newest - oldestOwed >= MAX_UNANSWERED - 1) this.dueMs = context.nowMs;
    return ahead;
  }

  needsAck(): boolean {
    return this.#oldestOwed > 0 && !(this.dueMs > this.#context.nowMs);
  }

  /** Fills in the acknowledgement of the header at `offset`. */
  answer(bytes: Uint8Array, offset: number): void {
    write16(bytes, offset + ACK_OFFSET, this.#newest);
    write32(bytes, offset + MASK_OFFSET, this.#mask);
    this.dueMs = Infinity;
    this.#oldestOwed = 0;
  }
}
