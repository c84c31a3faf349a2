import { type Context, createContext, setTime } from "./context.ts";
import type { Detector, LossDetectorOptions, LossHandler, PeerStats } from "./detector.ts";
import { checkFunction, checkInteger, LossDetectorError } from "./error.ts";
import { checkHeader, HEADER_BYTES, read16 } from "./header.ts";
import { ReceivedWindow } from "./received-window.ts";
import { SentWindow } from "./sent-window.ts";
import { type Verdicts, verdictsFor } from "./verdicts.ts";

interface Peer<Data> {
  readonly id: number;
  readonly sent: SentWindow<Data>;
  readonly received: ReceivedWindow;
}

/** Tells which packets to each of many peers arrived and which were lost. */
export class LossDetector<Data> implements Detector<Data> {
  readonly headerBytes: number = HEADER_BYTES;
  readonly #context: Context;
  readonly #maxPeerId: number;
  readonly #verdicts: Verdicts<Data>;
  /** Logs a loss, then tells the handler. */
  readonly #lossHandler: LossHandler<Data>;
  /** Sparse, so walks go through `#peers`. */
  readonly #peersById: (Peer<Data> | undefined)[] = [];
  readonly #peers: Peer<Data>[] = [];

  constructor(handler: LossHandler<Data>, options: LossDetectorOptions) {
    this.#maxPeerId = checkInteger("maxPeerCount", options?.maxPeerCount, 1, 2 ** 30) - 1;
    this.#context = createContext(options);
    const { log } = options;
    checkFunction("onPacketLost", handler?.onPacketLost);
    if (log) checkFunction("log", log);
    this.#verdicts = verdictsFor(handler);
    this.#lossHandler = {
      onPacketLost(peerId, data, sequenceId) {
        try {
          log?.(`peer ${peerId}: packet ${sequenceId} lost`);
        } finally {
          handler.onPacketLost(peerId, data, sequenceId);
        }
      },
    };
  }

  addPeer(peerId: number): void {
    this.#checkId(peerId);
    if (this.#peersById[peerId]) this.removePeer(peerId);
    this.#peers.push(
      (this.#peersById[peerId] = {
        id: peerId,
        sent: new SentWindow(this.#context, this.#verdicts, peerId),
        received: new ReceivedWindow(this.#context),
      }),
    );
  }

  removePeer(peerId: number): void {
    const peer = this.#peer(peerId);
    peer.sent.abandon();
    this.#peersById[peerId] = undefined;
    this.#peers.splice(this.#peers.indexOf(peer), 1);
  }

  addHeaderForPeerId(peerId: number, bytes: Uint8Array, offset = 0): number {
    const peer = this.#peer(peerId);
    checkHeader(bytes, offset);
    peer.received.answer(bytes, offset);
    return peer.sent.issue(bytes, offset);
  }

  enqueueData(peerId: number, sequenceId: number, data: Data): boolean {
    return this.#peer(peerId).sent.track(sequenceId, data);
  }

  readHeaderOfPeerId(peerId: number, bytes: Uint8Array, offset = 0): boolean {
    return this.#read(peerId, bytes, offset, 0) > 0;
  }

  readHeader(peerId: number, bytes: Uint8Array, offset = 0): "newest" | "late" | "refused" {
    const ahead = this.#read(peerId, bytes, offset, this.#context.reorderTolerance);
    return ahead > 0 ? "newest" : ahead ? "late" : "refused";
  }

  executeLostPackets(): void {
    // Packets time out here and not in `update`, so that setting the clock before reading the
    // acknowledgements that waited out a stall does no harm.
    const context = this.#context;
    if (context.quietUntilMs <= context.nowMs) {
      context.quietUntilMs = Infinity;
      for (const { sent } of this.#peers) sent.expire();
    }
    const { lost } = this.#verdicts;
    if (lost.length > 0) lost.report(this.#lossHandler, "onPacketLost");
  }

  clearHeader(bytes: Uint8Array, offset = 0): Uint8Array {
    checkHeader(bytes, offset);
    return bytes.subarray(offset + HEADER_BYTES);
  }

  update(nowMs: number): void {
    const first = isNaN(this.#context.nowMs);
    setTime(this.#context, nowMs);
    if (first) for (const { sent } of this.#peers) sent.startClock(nowMs);
  }

  nextTimeoutMs(): number | undefined {
    let nextMs = Infinity;
    for (const { sent, received } of this.#peers) {
      nextMs = Math.min(nextMs, sent.deadlineMs(), received.dueMs);
    }
    // An answer owed since before there was a clock is due at once.
    if (!(nextMs > this.#context.nowMs)) nextMs = this.#context.nowMs;
    return nextMs < Infinity ? nextMs : undefined;
  }

  needsAck(peerId: number): boolean {
    return this.#peer(peerId).received.needsAck();
  }

  resetRoundTrip(peerId: number): void {
    this.#peer(peerId).sent.resetRoundTrip();
  }

  getStats(peerId: number): PeerStats {
    return this.#peer(peerId).sent.stats();
  }

  getDebugString(peerId?: number): string {
    return (peerId === undefined ? this.#peers : [this.#peer(peerId)])
      .map(({ id, sent }) => `peer ${id}: ${JSON.stringify(sent.stats())}`)
      .join("\n");
  }

  #read(peerId: number, bytes: Uint8Array, offset: number, tolerance: number): number {
    const { sent, received } = this.#peer(peerId);
    checkHeader(bytes, offset);
    const hasPayload = bytes.length > offset + HEADER_BYTES;
    const ahead = received.accept(read16(bytes, offset), tolerance, hasPayload);
    // Only ever newer headers are believed, so what they acknowledge never goes backwards.
    if (ahead > 0) sent.settle(bytes, offset, ahead > 1);
    return ahead;
  }

  #peer(peerId: number): Peer<Data> {
    const peer = this.#peersById[peerId];
    return peer && peer.id === peerId ? peer : this.#refuse(peerId);
  }

  #refuse(peerId: number): never {
    this.#checkId(peerId);
    throw new LossDetectorError("UNKNOWN_PEER", `Peer ${peerId} is unknown: call addPeer first`);
  }

  #checkId(peerId: number): void {
    checkInteger("peerId", peerId, 0, this.#maxPeerId, "INVALID_PEER");
  }
}
