/** Receives exactly one verdict for each tracked packet. */
export interface LossHandler<Data> {
  /** Called only by `executeLostPackets`. */
  onPacketLost(peerId: number, data: Data, sequenceId: number): void;
  /** Called while a header is read, oldest packet first. */
  onPacketAcked?(peerId: number, data: Data, sequenceId: number): void;
}

export interface TrackingOptions {
  /** How many packets to one peer may await a verdict: 1 to 32,767. Default 1,024. */
  ackWindow?: number;
  /** How far behind the newest a packet is still accepted: 0 to 32, the same at both ends. Default 0. */
  reorderTolerance?: number;
  /** How long `needsAck` lets a received packet wait, the same at both ends. Default 25. */
  maxAckDelayMs?: number;
}

export interface LossDetectorOptions extends TrackingOptions {
  /** Peer ids run from 0 to one less than this. */
  maxPeerCount: number;
  /** Gets a line for each lost packet. */
  log?: (line: string) => void;
}

export interface PeerStats {
  /** Smoothed, and including the time the peer took to answer. Undefined until measured. */
  roundTripMs: number | undefined;
  /** The mean deviation of the round trip. Undefined until measured. */
  jitterMs: number | undefined;
  /** The share of "lost" among the last 128 to 256 verdicts, from 0 to 1. */
  lossRate: number;
  /** Tracked packets that await a verdict. */
  inFlight: number;
  acked: number;
  lost: number;
}

/** What a replacement for `LossDetector` provides. */
export interface Detector<Data> {
  /** The room that a packet must leave for the header. */
  readonly headerBytes: number;
  /** Starts afresh. If the id was in use, its packets in flight are lost. */
  addPeer(peerId: number): void;
  /** The peer's packets in flight are lost. */
  removePeer(peerId: number): void;
  /** Writes the header of the next packet and returns its sequence. */
  addHeaderForPeerId(peerId: number, bytes: Uint8Array, offset?: number): number;
  /** Asks for a verdict on a packet about to be sent. False: cannot track more, drop the peer. */
  enqueueData(peerId: number, sequenceId: number, data: Data): boolean;
  /** True if the packet is the newest so far. Drop it otherwise. */
  readHeaderOfPeerId(peerId: number, bytes: Uint8Array, offset?: number): boolean;
  /** The same, but accepts a packet up to `reorderTolerance` behind, once. */
  readHeader(peerId: number, bytes: Uint8Array, offset?: number): "newest" | "late" | "refused";
  /** Reports the packets that are known to be lost or have timed out. */
  executeLostPackets(): void;
  /** A view of what follows the header. */
  clearHeader(bytes: Uint8Array, offset?: number): Uint8Array;
  /** A line for the peer, or for each peer. For people to read: the format may change. */
  getDebugString(peerId?: number): string;
  /** Sets the time at which the calls that follow happen. Without it nothing times out. */
  update(nowMs: number): void;
  /** When a packet next times out or `needsAck` turns true, on the clock given to `update`. */
  nextTimeoutMs(): number | undefined;
  /** True if something should be sent to the peer now, if only a header. */
  needsAck(peerId: number): boolean;
  /** Forgets the round-trip estimate, for a change of path. */
  resetRoundTrip?(peerId: number): void;
  getStats?(peerId: number): PeerStats;
}
