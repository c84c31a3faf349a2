import type { DatagramTransport, Lane, LaneHost } from "@rask/connection";
import type { Peer, PeerEvents } from "./peer.ts";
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
  createPeer(events: PeerEvents): Peer;
  /** Where clients can reach this end. Only the server has it. */
  addresses?(): Address[];
}

export interface WebrtcTransport extends DatagramTransport {
  /** Closes every lane, and tells each one's host. */
  close(): void;
}

export const MAX_CANDIDATES = 16;
const MAX_SIGNALS = 64;

export function createTransport(end: End): WebrtcTransport {
  const lanes = new Set<WebrtcLane>();
  let closed = false;
  return {
    open(host) {
      const lane = new WebrtcLane(end, host, lanes);
      // The host hears nothing before it holds the lane.
      queueMicrotask(() => (closed ? lane.fail() : lane.start()));
      return lane;
    },
    close() {
      closed = true;
      for (const lane of lanes) lane.fail();
    },
  };
}

/** One attempt. Whatever goes wrong in it ends it, and nothing else. */
class WebrtcLane implements Lane {
  readonly #end: End;
  readonly #host: LaneHost;
  readonly #lanes: Set<WebrtcLane>;
  #peer: Peer | undefined;
  /** Known once the other end's description is in. */
  #mid: string | undefined;
  #state: "opening" | "open" | "closed" = "opening";
  #signals = 0;
  #candidates = 0;

  constructor(end: End, host: LaneHost, lanes: Set<WebrtcLane>) {
    this.#end = end;
    this.#host = host;
    this.#lanes = lanes.add(this);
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
    try {
      this.#peer!.send(packet);
    } catch {
      // The channel closed on another thread. The host is mid-send, so it is told afterwards.
      queueMicrotask(() => this.fail());
    }
  }

  close(): void {
    if (this.#state === "closed") return;
    this.#state = "closed";
    this.#lanes.delete(this);
    this.#peer?.close();
    this.#peer = undefined;
  }

  /** Closes the lane when the host did not ask for that. */
  fail(): void {
    if (this.#state === "closed") return;
    this.close();
    this.#host.closed();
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
    return this.#end.createPeer({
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
          if (this.#state === "open") this.#host.receive(bytes);
        }),
      ended: () => this.fail(),
    });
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
