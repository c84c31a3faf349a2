import { type Packet, PacketQueue } from "./packet-queue.ts";
import { SEQUENCE_MASK } from "./sequence.ts";

export type Report<Data> = (peerId: number, data: Data, sequenceId: number) => void;

/**
 * Verdicts that are reached but not yet reported. Handlers run only from here, when all other
 * state is settled, so they may call anything.
 */
export class Verdicts<Data> {
  readonly acked = new PacketQueue<Data>();
  readonly lost = new PacketQueue<Data>();
  #spare: Packet<Data> | undefined;

  /** A record to fill in. */
  blank(): Packet<Data> {
    const packet = this.#spare;
    this.#spare = packet?.next;
    return packet ?? { peerId: 0, number: 0, sentMs: NaN, data: undefined, next: undefined };
  }

  /** Empties the queue even if `report` throws, and then throws the first exception. */
  report(queue: PacketQueue<Data>, report: Report<Data>): void {
    let errors: unknown[] | undefined;
    for (let packet; (packet = queue.take());) {
      const data = packet.data as Data;
      packet.data = undefined;
      packet.next = this.#spare;
      this.#spare = packet;
      try {
        report(packet.peerId, data, packet.number & SEQUENCE_MASK);
      } catch (error) {
        errors ??= [error];
      }
    }
    if (errors) throw errors[0];
  }
}
