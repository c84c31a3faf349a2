import type { DatagramTransport, Lane, LaneHost } from "@rask/connection";
import { MAX_UNSPLIT_BYTES, type Peer, type PeerEvents } from "./peer.ts";
import {
  type Address,
  MAX_MESSAGE_BYTES,
  readCandidate,
  readMid,
  readSignal,
  rebuildDescription,
  writeCandidate,
} from "./signals.ts";

/** What sets the server, the Node client and the browser apart. */
export interface End {
  /** A browser's congestion control cannot be switched off, so it ignores `isUnthrottled`. */
  createPeer(events: PeerEvents, isUnthrottled: boolean): Peer;
  /** Where clients can reach this end. Only the server has it. */
  addresses?(): Address[];
}

export interface WebrtcTransport extends DatagramTransport {
  /** Closes every lane, and tells each one's host. */
  close(): void;
}

export const MAX_CANDIDATES = 16;
const MAX_SIGNALS = 64;

/** What the lanes of one transport have in common. */
interface Siblings {
  readonly lanes: Set<WebrtcLane>;
  /** A host has sent a packet that needs splitting, as a wordy codec can make one. */
  hasLargePackets: boolean;
}

export function createTransport(end: End): WebrtcTransport {
  const siblings: Siblings = { lanes: new Set(), hasLargePackets: false };
  let closed = false;
  return {
    open(host) {
      const lane = new WebrtcLane(end, host, siblings);
      // The host hears nothing before it holds the lane.
      queueMicrotask(() => (closed ? lane.fail() : lane.start()));
      return lane;
    },
    close() {
      closed = true;
      for (const lane of siblings.lanes) lane.fail();
    },
  };
}

/** One attempt. Whatever goes wrong in it ends it, and nothing else. */
class WebrtcLane implements Lane {
  readonly #end: End;
  readonly #host: LaneHost;
  readonly #siblings: Siblings;
  readonly #isUnthrottled: boolean;
  #peer: Peer | undefined;
  /** Known once the other end's description is in. */
  #mid: string | undefined;
  #state: "opening" | "open" | "closed" = "opening";
  #signals = 0;
  #candidates = 0;

  constructor(end: End, host: LaneHost, siblings: Siblings) {
    this.#end = end;
    this.#host = host;
    this.#siblings = siblings;
    this.#isUnthrottled = !!host.controlsCongestion && !siblings.hasLargePackets;
    siblings.lanes.add(this);
  }

  /** A client makes its offer. The server makes no native object before it has a valid one. */
  start(): void {
    if (!this.#end.addresses) this.#guard(() => (this.#peer = this.#createPeer()));
  }

  signal(text: string): void {
    this.#guard(() => {
      if (++this.#signals > MAX_SIGNALS) return this.fail();
      const signal = readSignal(text);
      if ("sdp" in signal) this.#accept(signal.sdp);
      // The server drops candidates: it answers only where a client's checks come from.
      else if (!this.#end.addresses) this.#tryCandidate(signal.candidate);
    });
  }

  send(packet: Uint8Array): void {
    if (this.#state !== "open" || packet.length > MAX_MESSAGE_BYTES) return;
    if (this.#isUnthrottled && packet.length > MAX_UNSPLIT_BYTES) {
      this.#siblings.hasLargePackets = true;
      return this.#failSoon();
    }
    try {
      this.#peer!.send(packet);
    } catch {
      // The channel closed on another thread.
      this.#failSoon();
    }
  }

  isFull(): boolean {
    return this.#state === "open" && this.#peer!.isFull();
  }

  close(): void {
    if (this.#state === "closed") return;
    this.#state = "closed";
    this.#siblings.lanes.delete(this);
    this.#peer?.close();
    this.#peer = undefined;
  }

  /** Closes the lane when the host did not ask for that. */
  fail(): void {
    if (this.#state === "closed") return;
    this.close();
    this.#host.closed();
  }

  /** The host is mid-send, so it is told afterwards. */
  #failSoon(): void {
    queueMicrotask(() => this.fail());
  }

  #accept(sdp: string): void {
    if (this.#mid !== undefined) return this.fail();
    this.#mid = readMid(sdp);
    if (this.#end.addresses) this.#peer = this.#createPeer();
    this.#peer!.accept(sdp);
  }

  #tryCandidate(candidate: string): void {
    const address = readCandidate(candidate);
    if (!address || this.#mid === undefined) return this.fail();
    if (this.#candidates === MAX_CANDIDATES) return;
    this.#peer!.addCandidate(writeCandidate(address, this.#candidates++), this.#mid);
  }

  #advertise(address: Address | undefined): void {
    if (!address || this.#state === "closed") return;
    this.#host.signal(JSON.stringify({ candidate: writeCandidate(address, this.#candidates++) }));
  }

  #createPeer(): Peer {
    const events: PeerEvents = {
      description: (sdp) =>
        this.#guard(() => {
          this.#host.signal(JSON.stringify({ sdp: rebuildDescription(sdp) }));
          for (const address of this.#end.addresses?.() ?? []) this.#advertise(address);
        }),
      reflexiveCandidate: (candidate) =>
        this.#guard(() => this.#end.addresses && this.#advertise(readCandidate(candidate))),
      open: () => this.#guard(() => this.#open()),
      packet: (bytes) =>
        this.#guard(() => {
          // The addon has a queue for each kind of event, so a packet can overtake "open".
          this.#open();
          if (bytes.length > MAX_MESSAGE_BYTES) this.fail();
          if (this.#state === "open") this.#host.receive(bytes);
        }),
      ended: () => this.fail(),
    };
    return this.#end.createPeer(events, this.#isUnthrottled);
  }

  #open(): void {
    if (this.#state !== "opening") return;
    this.#state = "open";
    this.#host.ready();
  }

  #guard(step: () => unknown): void {
    if (this.#state === "closed") return;
    try {
      step();
    } catch {
      this.fail();
    }
  }
}
