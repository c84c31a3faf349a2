/** One WebRTC connection with one data channel, from the addon or from the browser. */
export interface Peer {
  /** Takes the other end's description. */
  accept(sdp: string): void;
  addCandidate(candidate: string, mid: string): void;
  /** Drops the packet if it would have to wait. */
  send(packet: Uint8Array): void;
  /** Whether `send` would drop a packet of a usual size. */
  isFull(): boolean;
  /** Called once. */
  close(): void;
}

/** None of these is called while the peer is being made, and none throws. */
export interface PeerEvents {
  description(sdp: string): void;
  /** A STUN server told this end its outside address. */
  reflexiveCandidate(candidate: string): void;
  open(): void;
  packet(bytes: Uint8Array): void;
  ended(): void;
}

/** Both ends make the same channel, which saves the round trip that would announce it. */
export const CHANNEL = { negotiated: true, id: 0, maxRetransmits: 0 };

/** What may wait to be sent. Anything behind it would be stale when it left. */
export const SEND_BUFFER_BYTES = 8192;

/** The largest message that fits one datagram on any path: IPv6's 1,280 bytes, less all headers. */
export const MAX_UNSPLIT_BYTES = 1144;
