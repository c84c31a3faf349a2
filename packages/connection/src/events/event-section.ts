import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type { Section, Sending } from "../link/section.ts";
import type { EventNeeds, EventSender, Gate, QueuedFragment } from "./event-sender.ts";
import { bitsOfFragment, type Fragment, FRAGMENT_BYTES, readFragments } from "./fragment.ts";

/** Whether the peer will have this state before an event that is sent now. */
type PeerKnows = (needs: EventNeeds, lossy: boolean) => boolean;

/** The events in one link's packets. Give what it reads to an `EventReceiver`. */
export class EventSection implements Section<readonly Fragment[], QueuedFragment[]> {
  readonly #sender: EventSender;
  readonly #gate: Gate;
  #lossy: boolean = false;

  constructor(sender: EventSender, peerKnows: PeerKnows = () => true) {
    this.#sender = sender;
    this.#gate = (needs) => !needs || peerKnows(needs, this.#lossy);
  }

  plan(_: number, nowMs: number): void {
    this.#sender.expire(nowMs);
  }

  hasData({ lossy, isLast }: Sending): boolean {
    this.#lossy = lossy;
    return this.#sender.hasReady(this.#gate, isLast);
  }

  write(
    writer: BitWriter,
    limitBits: number,
    sending: Sending,
    isFirst: boolean,
  ): QueuedFragment[] | undefined {
    this.#lossy = sending.lossy;
    if (isFirst) {
      const roomBits = Math.max(limitBits - writer.bitLength, bitsOfFragment(FRAGMENT_BYTES));
      this.#sender.fitInto(roomBits);
      limitBits = writer.bitLength + roomBits;
    }
    return this.#sender.write(writer, limitBits, this.#gate, sending.isLast);
  }

  settle(fragments: QueuedFragment[], arrived: boolean): void {
    this.#sender.settle(fragments, arrived);
  }

  beforeLast(): void {
    this.#sender.resume(0);
  }

  read(reader: BitReader): readonly Fragment[] {
    return readFragments(reader);
  }
}
