import type { Detector, LossDetectorOptions, LossHandler } from "@rask/loss-detector";
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type { Clock } from "./clock.ts";
import type { DatagramTransport } from "./datagram-transport.ts";
import type { EventReceiver } from "./event-receiver.ts";
import type { EventSender, QueuedFragment } from "./event-sender.ts";
import { readFragments } from "./fragment.ts";
import { LaneSwitch } from "./lane-switch.ts";
import type { LinkStats } from "./link-stats.ts";
import { LANE, PACKET } from "./messages.ts";
import { RaskError } from "./rask-error.ts";
import { type Flight, SendWindow } from "./send-window.ts";
import type { TokenBucket } from "./token-bucket.ts";
import type { Extension, Wire } from "./wire.ts";

export type LaneName = "websocket" | "datagram";
export type CreateLossDetector = <Data>(
  handler: LossHandler<Data>,
  options: LossDetectorOptions,
) => Detector<Data>;

/** What a link needs of the end that it serves. `State` is what the peer's packets carry. */
export interface LinkHost<Receipt, State> {
  /** Sends on the WebSocket. The payload is valid only during the call. */
  send(message: Extension): void;
  /** Bytes came over the datagram lane, to be decoded and given to `receive`. */
  receiveDatagram(bytes: Uint8Array): void;
  laneChanged?(): void;
  /** A packet went out. `datagramBytes` is 0 unless it took the datagram lane. */
  sentPacket?(datagramBytes: number): void;
  /** A round of sending begins, with this many bytes to spend. */
  plan?(budgetBytes: number): void;
  hasState(nowMs: number): boolean;
  writeState(writer: BitWriter, limitBits: number, lossy: boolean, nowMs: number): Receipt;
  settleState(receipt: Receipt, arrived: boolean): void;
  /** Whether the peer will have these entities before an event that is sent now. */
  peerKnows?(refs: readonly number[], lossy: boolean): boolean;
  /** Must change nothing: the rest of the packet may still prove malformed. */
  readState(reader: BitReader): State;
  deliver(state: State | undefined, events: readonly Uint8Array[], nowMs: number): void;
}

export interface LinkOptions {
  readonly wire: Wire;
  readonly createLossDetector: CreateLossDetector;
  readonly clock: Clock;
  readonly datagrams: DatagramTransport | undefined;
  readonly opensLanes: boolean;
  readonly sender: EventSender;
  readonly receiver: EventReceiver;
  readonly stats: LinkStats;
  readonly tickMs: number;
  readonly sendIntervalMs: number;
  readonly silenceMs: number;
  readonly ackWindow: number;
  readonly maxBytesPerSecond: number;
  /** One token a tracked packet, for an end whose peer limits its rate. */
  readonly pace?: TokenBucket;
}

interface Packet<Receipt> extends Flight {
  readonly receipt: Receipt | undefined;
  readonly fragments: QueuedFragment[] | undefined;
}

export const MAX_PACKET_BYTES = 1100;
const PEER = 0;
// The byte after the loss header. Its top six bits say how long the newest packet was held.
const URGENT = 1;
const HEARD = 2;
const HELD_UNKNOWN = 63;
const HELD_UNIT_MS = 2;
/** Nothing is lost on a WebSocket, so an answer can wait for a packet to ride on. */
const SOCKET_ACK_MS = 100;
const HEARTBEAT_MS = 2000;
/** Proxies close a WebSocket that looks idle while the game is on the datagram lane. */
const SOCKET_KEEPALIVE_MS = 5000;
/** A process that was frozen must ask this often before it blames the path. */
const PROBES_BEFORE_BLAME = 3;
const NO_EVENTS: readonly Uint8Array[] = [];

/** The tracked packets of one connection: what goes in them, on which lane, and when. */
export class Link<Receipt, State> {
  readonly #options: LinkOptions;
  readonly #host: LinkHost<Receipt, State>;
  readonly #detector: Detector<Packet<Receipt>>;
  readonly #window: SendWindow;
  readonly #lanes: LaneSwitch;
  readonly #gate = (refs: readonly number[]): boolean =>
    refs.length === 0 || (this.#host.peerKnows?.(refs, this.#lossy) ?? true);
  #closed: boolean = false;
  /** The packet that the header being read acknowledges last. */
  #justAcked: Packet<Receipt> | undefined;
  /** Packets may be lost until one that ends beyond this byte is acknowledged. */
  #lossyUntilByte: number = 0;
  #sentBytes: number = 0;
  #ackedByte: number = 1;
  #eventsGoFirst: boolean = false;
  #probes: number = 0;
  #probedAt: number = -Infinity;
  #sentAt: number;
  #socketSentAt: number;
  #ackedAt: number;
  #receivedAt: number = -Infinity;
  #ackDueAt: number = Infinity;

  constructor(options: LinkOptions, host: LinkHost<Receipt, State>) {
    const { clock, wire, stats } = options;
    const nowMs = (this.#sentAt = this.#socketSentAt = this.#ackedAt = clock.now());
    this.#options = options;
    this.#host = host;
    this.#window = new SendWindow(stats, options.maxBytesPerSecond, options.sendIntervalMs, nowMs);
    this.#detector = options.createLossDetector<Packet<Receipt>>(
      {
        onPacketAcked: (_, packet) => this.#settle(packet, true),
        onPacketLost: (_, packet) => this.#settle(packet, false),
      },
      {
        maxPeerCount: 1,
        ackWindow: options.ackWindow,
        maxAckDelayMs: Math.ceil(SOCKET_ACK_MS + options.tickMs),
      },
    );
    this.#detector.addPeer(PEER);
    this.#lanes = new LaneSwitch(options.datagrams, options.opensLanes, clock, {
      signal: (message) => host.send(wire.pack(LANE, message)),
      receive: (packet) => host.receiveDatagram(packet),
      changed: (wasActive) => {
        if (wasActive !== (this.lane === "datagram")) {
          this.#window.reset();
          if (!this.#closed) this.#detector.resetRoundTrip?.(PEER);
        }
        // The answer to a probe brings the verdicts on what the old lane swallowed.
        if (wasActive) this.#sentAt = -Infinity;
        host.laneChanged?.();
      },
    });
  }

  get lane(): LaneName {
    return this.#lanes.phase === "active" ? "datagram" : "websocket";
  }

  /** When `flush` is next needed, if nothing new is given to it before. */
  get wakeAt(): number {
    const timeoutAt = this.#detector.nextTimeoutMs() ?? Infinity;
    return Math.min(this.#probeAt, this.#ackDueAt, this.#lanes.deadline, timeoutAt);
  }

  hasData(nowMs: number): boolean {
    return this.#host.hasState(nowMs) || this.#options.sender.hasReady(this.#gate, false);
  }

  /** Whether a message only answers this end's packets and asks for nothing. */
  isAcknowledgement({ extOpcode, payload }: Extension): boolean {
    return extOpcode === PACKET && payload.length <= this.#detector.headerBytes + 1;
  }

  /** Takes a packet or a lane's signal. Throws if it is malformed. */
  receive(message: Extension, onLane: boolean, nowMs: number): void {
    if (this.#closed) return;
    const { wire, stats, receiver, tickMs } = this.#options;
    const { payload } = message;
    if (message.extOpcode !== PACKET)
      return this.#lanes.handle(wire.unpack(LANE, payload)[0], nowMs);
    if (payload.length > MAX_PACKET_BYTES) {
      throw new RaskError("BAD_MESSAGE", `A packet is over ${MAX_PACKET_BYTES} bytes.`);
    }
    const detector = this.#detector;
    const { headerBytes } = detector;
    const timing = payload[headerBytes] ?? HELD_UNKNOWN << 2;
    const hasBody = !this.isAcknowledgement(message);
    stats.bytesReceived += payload.length + wire.overheadBytes;
    if (onLane) this.#lanes.arrived((timing & HEARD) !== 0);

    detector.update(nowMs);
    // To the detector, an acknowledgement is only a header and asks for none itself.
    const packet = hasBody ? payload : payload.subarray(0, headerBytes);
    if (!detector.readHeaderOfPeerId(PEER, packet)) return;
    if (this.#justAcked) this.#acknowledged(this.#justAcked, timing >> 2, nowMs);
    if (!hasBody) return;

    const reader = new wire.Reader(payload, headerBytes + 1);
    const state = reader.bool() ? this.#host.readState(reader) : undefined;
    const fragments = readFragments(reader);
    reader.end();
    const events = fragments.length > 0 ? receiver.accept(fragments) : NO_EVENTS;

    this.#receivedAt = nowMs;
    const holdMs = onLane ? Math.min(1.25 * tickMs, SOCKET_ACK_MS) : SOCKET_ACK_MS;
    this.#ackDueAt = timing & URGENT ? nowMs : Math.min(this.#ackDueAt, nowMs + holdMs);
    this.#answer(nowMs);
    this.#host.deliver(state, events, nowMs);
  }

  /** Sends what is due. Throws `TIMEOUT` if the peer has been silent for too long. */
  flush(nowMs: number, withData: boolean): void {
    if (this.#closed) return;
    const { silenceMs, pace, sender } = this.#options;
    const window = this.#window;
    this.#detector.update(nowMs);
    this.#detector.executeLostPackets();
    if (this.#probes >= PROBES_BEFORE_BLAME) {
      if (nowMs - this.#ackedAt > silenceMs) {
        throw new RaskError("TIMEOUT", `Nothing was acknowledged within silenceMs (${silenceMs}).`);
      }
      if (this.lane === "datagram" && window.isStalled(nowMs)) this.#lanes.fail();
    }
    this.#lanes.update(nowMs);

    let probe = nowMs >= this.#probeAt;
    if (withData) {
      sender.expire(nowMs);
      this.#host.plan?.(window.allowance(nowMs));
      while (this.hasData(nowMs) && window.allowance(nowMs) > 0 && (pace?.take(nowMs) ?? true)) {
        const withState = !this.#eventsGoFirst && this.#host.hasState(nowMs);
        this.#sendPacket(nowMs, probe, withState, "window");
        // State and events take turns, so that neither starves the other.
        this.#eventsGoFirst = withState && sender.hasReady(this.#gate, false);
        probe = false;
      }
    }
    if (probe && (pace?.take(nowMs) ?? true)) this.#sendPacket(nowMs, true, false, "none");
    this.#answer(nowMs);
  }

  /** Before a deliberate close: puts all unacknowledged events on the WebSocket, whatever the budget. */
  drain(nowMs: number, withState: boolean): void {
    if (this.#closed) return;
    this.#lanes.close();
    const { sender } = this.#options;
    sender.resume(0);
    if (withState) this.#sendPacket(nowMs, false, true, "all");
    while (sender.hasReady(this.#gate, true)) this.#sendPacket(nowMs, false, false, "all");
  }

  /** What is still in flight counts as lost, so that a later link sends it again. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#lanes.close();
    this.#detector.removePeer(PEER);
    this.#detector.executeLostPackets();
  }

  get #lossy(): boolean {
    return this.#usesLane || this.#ackedByte <= this.#lossyUntilByte;
  }

  get #usesLane(): boolean {
    return this.#lanes.phase === "active" || this.#lanes.phase === "trial";
  }

  /** A probe asks for an answer at once. It tries a lane, finds a lost last packet, or shows life. */
  get #probeAt(): number {
    const { stats, tickMs, silenceMs } = this.#options;
    const { phase } = this.#lanes;
    if (phase === "trial") return this.#probedAt + 100;
    const holdMs = phase === "active" ? 1.25 * tickMs : SOCKET_ACK_MS;
    const overdueAt =
      this.#window.waitingSince + stats.roundTripMs + 2 * stats.jitterMs + holdMs + tickMs + 20;
    return Math.min(
      Math.max(overdueAt, this.#probedAt + (phase === "active" ? 100 : 250)),
      this.#sentAt + Math.min(HEARTBEAT_MS, silenceMs / 4),
    );
  }

  #settle(packet: Packet<Receipt>, arrived: boolean): void {
    const { receipt, fragments } = packet;
    if (!this.#closed) this.#window.settle(packet, arrived);
    if (arrived) {
      if (packet.endByte > (this.#justAcked?.endByte ?? 0)) this.#justAcked = packet;
    } else {
      this.#lossyUntilByte = this.#sentBytes;
      if (receipt || fragments) this.#options.stats.repairs++;
    }
    if (receipt) this.#host.settleState(receipt, arrived);
    if (fragments) this.#options.sender.settle(fragments, arrived);
  }

  #acknowledged(packet: Packet<Receipt>, held: number, nowMs: number): void {
    this.#justAcked = undefined;
    this.#ackedByte = packet.endByte;
    this.#ackedAt = nowMs;
    this.#probes = 0;
    if (held === HELD_UNKNOWN) return;
    this.#window.measure(Math.max(0, nowMs - packet.sentAt - held * HELD_UNIT_MS), nowMs);
  }

  #answer(nowMs: number): void {
    if (this.#closed || (nowMs < this.#ackDueAt && !this.#detector.needsAck(PEER))) return;
    const payload = this.#begin(nowMs, false).finish();
    this.#detector.addHeaderForPeerId(PEER, payload);
    this.#transmit(payload, nowMs);
  }

  #begin(nowMs: number, urgent: boolean): BitWriter {
    const { writer } = this.#options.wire;
    const held = Math.min(HELD_UNKNOWN, Math.floor((nowMs - this.#receivedAt) / HELD_UNIT_MS));
    writer.reset();
    for (let at = this.#detector.headerBytes; at > 0; at--) writer.uint(0, 8);
    writer.uint((held << 2) | (this.#lanes.heard ? HEARD : 0) | (urgent ? URGENT : 0), 8);
    return writer;
  }

  #sendPacket(
    nowMs: number,
    probe: boolean,
    withState: boolean,
    events: "none" | "window" | "all",
  ): void {
    const { wire, sender } = this.#options;
    const limitBits = (MAX_PACKET_BYTES - wire.overheadBytes) * 8;
    const writer = this.#begin(nowMs, probe);
    writer.bool(withState);
    const receipt = withState
      ? this.#host.writeState(writer, limitBits - 1, this.#lossy, nowMs)
      : undefined;
    const room = events === "none" ? 0 : limitBits;
    const fragments = sender.write(writer, room, this.#gate, events === "all");
    const payload = writer.finish();

    const endByte = (this.#sentBytes = this.#window.spend(payload.length + wire.overheadBytes));
    const packet = { sentAt: nowMs, endByte, nextSentAt: Infinity, receipt, fragments };
    const sequence = this.#detector.addHeaderForPeerId(PEER, payload);
    if (!this.#detector.enqueueData(PEER, sequence, packet) && events !== "all") {
      this.#settle(packet, false);
      throw new RaskError("TIMEOUT", "More packets than ackWindow are unacknowledged.");
    }
    this.#window.sent(packet);
    this.#sentAt = nowMs;
    if (probe) {
      this.#probes++;
      this.#probedAt = nowMs;
    }
    this.#transmit(payload, nowMs);
  }

  #transmit(payload: Uint8Array, nowMs: number): void {
    const { wire, stats } = this.#options;
    const message: Extension = { opcode: 255, extOpcode: PACKET, payload };
    const datagram = this.#usesLane ? wire.codec.encode(message) : undefined;
    this.#host.sentPacket?.(datagram?.length ?? 0);
    this.#ackDueAt = Infinity;
    if (this.lane === "websocket" || nowMs - this.#socketSentAt > SOCKET_KEEPALIVE_MS) {
      this.#socketSentAt = nowMs;
      stats.bytesSent += payload.length + wire.overheadBytes;
      this.#host.send(message);
    }
    // Last, because a lane may deliver at once and the answer may reuse the writer.
    if (!datagram) return;
    this.#lossyUntilByte = this.#sentBytes;
    stats.bytesSent += datagram.length;
    this.#lanes.send(datagram);
  }
}
