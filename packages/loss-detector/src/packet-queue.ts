/** A tracked packet. Records move from queue to queue and are reused, so none is garbage. */
export interface Packet<Data> {
  peerId: number;
  number: number;
  sentMs: number;
  data: Data | undefined;
  next: Packet<Data> | undefined;
}

export class PacketQueue<Data> {
  first: Packet<Data> | undefined;
  #last: Packet<Data> | undefined;

  push(packet: Packet<Data>): void {
    packet.next = undefined;
    if (this.#last) this.#last.next = packet;
    else this.first = packet;
    this.#last = packet;
  }

  /** Removes the packet that follows `previous`, or else the first. */
  take(previous?: Packet<Data>): Packet<Data> | undefined {
    const packet = previous ? previous.next : this.first;
    if (packet) {
      if (previous) previous.next = packet.next;
      else this.first = packet.next;
      if (!packet.next) this.#last = previous;
    }
    return packet;
  }
}
