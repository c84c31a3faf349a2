import type { Section, Sending } from "@rask/connection/internal-client";
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type {
  Downlink,
  Outbox,
  OutboxReceipt,
  StateDecoder,
} from "@rask/replication/internal-client";

/** The state in one link's packets: the player's own state and inputs go out, and the room's comes in. */
export class StateSection implements Section<Downlink | undefined, OutboxReceipt> {
  readonly #outbox: Outbox;
  readonly #decoder: StateDecoder;
  readonly #tickMs: number;
  #stateDueAt: number = 0;

  constructor(outbox: Outbox, decoder: StateDecoder, tickMs: number) {
    this.#outbox = outbox;
    this.#decoder = decoder;
    this.#tickMs = tickMs;
  }

  /** When a state that waits may go. */
  get wakeAt(): number {
    return this.#outbox.stateUnsent ? this.#stateDueAt : Infinity;
  }

  hasData({ nowMs, isLast }: Sending): boolean {
    const outbox = this.#outbox;
    return outbox.inputsUnsent || (outbox.stateUnsent && (isLast || nowMs >= this.#stateDueAt));
  }

  write(writer: BitWriter, limitBits: number, { nowMs }: Sending): OutboxReceipt {
    const tickMs = this.#tickMs;
    // One state a tick on average, with slack for a caller whose own timer jitters.
    const spaced = Math.max(this.#stateDueAt, nowMs - tickMs / 2) + 0.95 * tickMs;
    this.#stateDueAt = Math.min(spaced, nowMs + tickMs);
    writer.bool(true);
    return this.#outbox.write(this.#decoder, writer, limitBits);
  }

  settle(receipt: OutboxReceipt, arrived: boolean): void {
    this.#outbox.settle(receipt, arrived);
  }

  canRead(reader: BitReader): boolean {
    return !reader.bool() || (this.#decoder.canRead?.(reader) ?? true);
  }

  read(reader: BitReader): Downlink | undefined {
    return reader.bool() ? this.#decoder.read(reader) : undefined;
  }
}
