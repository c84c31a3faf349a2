import type { Detector } from "@rask/loss-detector";
import type { BitWriter } from "@rask/protocol-codec";
import { Copier } from "./copy-scheduler.ts";
import type { QueuedFragment } from "../events/event-sender.ts";
import { readFragments } from "../events/fragment.ts";
import { LaneSwitch } from "../lanes/lane-switch.ts";
import type { LaneName, LinkHost, LinkOptions } from "./section.ts";
import { COPY, isTracked, LANE, PACKET } from "../protocol/messages.ts";
import {
  beginPacket,
  hasBody,
  HEARD,
  heldMsOf,
  MAX_PACKET_BYTES,
  originalOf,
  timingOf,
  URGENT,
} from "./packet.ts";
import { Prober, SOCKET_HOLD_MS } from "./prober.ts";
import { RaskError } from "../protocol/rask-error.ts";
import { type Flight, SendWindow } from "./send-window.ts";
import type { Extension } from "../protocol/wire.ts";

interface Packet<Receipt> extends Flight {
  readonly receipt: Receipt | undefined;
  readonly fragments: QueuedFragment[] | undefined;
}

const PEER = 0;
/** The part of the detector's window that is kept for probes. */
const PROBE_ROOM = 24;
const NO_EVENTS: readonly Uint8Array[] = [];

/** The tracked packets of one connection: what goes in them, on which lane, and when. */
export class Link<Receipt, State> {
  readonly #options: LinkOptions;
  readonly #host: LinkHost<Receipt, State>;
  readonly #detector: Detector<Packet<Receipt>>;
  readonly #window: SendWindow;
  readonly #lanes: LaneSwitch;
  readonly #prober: Prober;
  readonly #copier: Copier;
  readonly #gate = (refs: readonly number[]): boolean =>
    refs.length === 0 || (this.#host.peerKnows?.(refs, this.#lossy) ?? true);
  #closed: boolean = false;
  #draining: boolean = false;
  /** The packet that the header being read acknowledges last. */
  #justAcked: Packet<Receipt> | undefined;
  /** Packets may be lost until one after this is acknowledged. */
  #lossyUntil: number = -1;
  #eventsGoFirst: boolean = false;
  #receivedAt: number = -Infinity;
  #ackDueAt: number = Infinity;

  constructor(options: LinkOptions, host: LinkHost<Receipt, State>) {
    const { clock, wire, ackWindow, pace } = options;
    const nowMs = clock.now();
    this.#options = options;
    this.#host = host;
    const maxUnacked = Math.min(ackWindow - PROBE_ROOM, 2 * (pace?.burst ?? Infinity));
    this.#window = new SendWindow({ ...options, maxUnacked: Math.floor(maxUnacked) }, nowMs);
    this.#prober = new Prober(options.tickMs, options.silenceMs, nowMs);
    this.#copier = new Copier(options, this.#window);
    this.#detector = options.createLossDetector<Packet<Receipt>>(
      {
        onPacketAcked: (_, packet) => this.#settle(packet, true),
        onPacketLost: (_, packet) => this.#settle(packet, false),
      },
      {
        maxPeerCount: 1,
        ackWindow,
        maxAckDelayMs: Math.ceil(SOCKET_HOLD_MS + options.tickMs),
      },
    );
    this.#detector.addPeer(PEER);
    this.#lanes = new LaneSwitch(options.datagrams, options.opensLanes, clock, {
      signal: (message) => host.send(wire.pack(LANE, message)),
      receive: (packet) => host.receiveDatagram(packet),
      changed: (wasActive) => {
        if (wasActive !== (this.lane === "datagram")) {
          this.#window.reset();
          this.#copier.cancel();
          if (!this.#closed) this.#detector.resetRoundTrip?.(PEER);
        }
        // The answer to a probe brings the verdicts on what the old lane swallowed.
        if (wasActive) this.#prober.sentAt = -Infinity;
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
    return Math.min(this.#probeAt, this.#ackDueAt, this.#lanes.deadline, this.copyAt, timeoutAt);
  }

  /** When `sendCopy` is due, for an end that flushes only on its ticks. */
  get copyAt(): number {
    return this.#copier.dueAt;
  }

  hasData(nowMs: number): boolean {
    return this.#host.hasState(nowMs) || this.#options.sender.hasReady(this.#gate, false);
  }

  /** Whether a message only answers this end's packets and asks for nothing. */
  isAcknowledgement({ extOpcode, payload }: Extension): boolean {
    return extOpcode === PACKET && !hasBody(payload, this.#detector.headerBytes);
  }

  /** Takes a packet or a lane's signal. Throws if it is malformed. */
  receive(message: Extension, onLane: boolean, nowMs: number): void {
    if (this.#closed) return;
    const { wire, stats, receiver } = this.#options;
    const { extOpcode, payload } = message;
    if (!isTracked(extOpcode)) return this.#lanes.handle(wire.unpack(LANE, payload)[0], nowMs);
    if (payload.length > MAX_PACKET_BYTES) {
      throw new RaskError("BAD_MESSAGE", `A packet is over ${MAX_PACKET_BYTES} bytes.`);
    }
    const detector = this.#detector;
    const { headerBytes } = detector;
    const timing = timingOf(payload, headerBytes);
    const original = extOpcode === COPY ? originalOf(payload, headerBytes) : undefined;
    const isAcknowledgement = this.isAcknowledgement(message);
    stats.bytesReceived += payload.length + wire.overheadBytes;
    if (onLane) this.#lanes.arrived((timing & HEARD) !== 0);

    detector.update(nowMs);
    // The detector refuses an original that came before, so no body is read twice.
    const isRescued = !!original && detector.readHeaderOfPeerId(PEER, original);
    // To the detector, an acknowledgement is only a header and asks for none itself.
    const packet = isAcknowledgement ? payload.subarray(0, headerBytes) : payload;
    if (!detector.readHeaderOfPeerId(PEER, packet) && !isRescued) return;
    if (this.#justAcked) this.#acknowledged(this.#justAcked, heldMsOf(timing), nowMs);
    if (isAcknowledgement) return;
    if (original && !isRescued) return this.#owe(timing, onLane, nowMs);

    const reader = new wire.Reader(original ?? payload, headerBytes + 1);
    const state = reader.bool() ? this.#host.readState(reader) : undefined;
    const fragments = readFragments(reader);
    reader.end();
    const events = fragments.length > 0 ? receiver.accept(fragments) : NO_EVENTS;

    this.#owe(timing, onLane, nowMs);
    this.#host.deliver(state, events, nowMs);
  }

  /** Sends what is due. Throws `TIMEOUT` if the peer has been silent for too long. */
  flush(nowMs: number, withData: boolean): void {
    if (this.#closed) return;
    const { silenceMs, pace, sender } = this.#options;
    const window = this.#window;
    this.#detector.update(nowMs);
    this.#detector.executeLostPackets();
    if (this.#prober.mayBlame) {
      if (this.#prober.isSilent(nowMs)) {
        throw new RaskError("TIMEOUT", `Nothing was acknowledged within silenceMs (${silenceMs}).`);
      }
      if (this.lane === "datagram" && window.isStalled(nowMs)) this.#lanes.fail();
    }
    this.#lanes.update(nowMs);

    let probe = nowMs >= this.#probeAt;
    if (withData) {
      sender.expire(nowMs);
      let allowance = window.allowance(nowMs);
      this.#host.plan?.(allowance);
      while (allowance > 0 && this.hasData(nowMs) && (pace?.take(nowMs) ?? true)) {
        // State and events take turns, so that neither starves the other.
        this.#eventsGoFirst &&= sender.hasReady(this.#gate, false);
        const withState = !this.#eventsGoFirst && this.#host.hasState(nowMs);
        allowance -= this.#sendPacket(nowMs, probe, withState, true);
        if (window.isFull) allowance = 0;
        this.#eventsGoFirst = withState && sender.hasReady(this.#gate, false);
        probe = false;
      }
    }
    if (probe && (pace?.take(nowMs) ?? true)) this.#sendPacket(nowMs, true, false, false);
    if (nowMs >= this.copyAt) this.sendCopy(nowMs);
    this.#answer(nowMs);
  }

  /** A copy is a tracked packet of its own, so that the loss and the round trip stay measurable. */
  sendCopy(nowMs: number): void {
    const original = this.#copier.take(nowMs);
    if (!original) return;
    const writer = this.#begin(nowMs, false);
    for (const byte of original) writer.uint(byte, 8);
    const payload = writer.finish();
    this.#detector.update(nowMs);
    this.#track(payload, undefined, undefined, nowMs);
    this.#transmit(COPY, payload);
  }

  /**
   * Before a deliberate close: puts all that is unacknowledged on the WebSocket, whatever the
   * budget. Returns false while the pace holds some of it back.
   */
  drain(nowMs: number): boolean {
    if (this.#closed) return true;
    const { sender, pace } = this.#options;
    if (!this.#draining) {
      this.#draining = true;
      this.#lanes.close();
      // Everything in flight times out, so that it is sent again in order.
      this.#detector.update(nowMs + 3_600_000);
      this.#detector.executeLostPackets();
      sender.resume(0);
    }
    for (
      let hasState;
      (hasState = this.#host.hasState(Infinity)) || sender.hasReady(this.#gate, true);
    ) {
      if (pace && !pace.take(nowMs)) return false;
      this.#sendPacket(nowMs, false, hasState, !hasState);
    }
    return true;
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
    return !this.#draining && (this.#usesLane || this.#window.ackedIndex <= this.#lossyUntil);
  }

  get #usesLane(): boolean {
    return this.#lanes.phase === "active" || this.#lanes.phase === "trial";
  }

  get #probeAt(): number {
    return this.#prober.dueAt(this.#lanes.phase, this.#window, this.#options.stats);
  }

  #settle(packet: Packet<Receipt>, arrived: boolean): void {
    const { receipt, fragments } = packet;
    const counts = !this.#closed && !this.#draining;
    if (counts) this.#window.settle(packet, arrived);
    if (arrived) {
      if (packet.index > (this.#justAcked?.index ?? 0)) this.#justAcked = packet;
    } else {
      this.#lossyUntil = this.#window.sentIndex;
      if (counts && (receipt || fragments)) this.#options.stats.repairs++;
    }
    if (receipt) this.#host.settleState(receipt, arrived);
    if (fragments) this.#options.sender.settle(fragments, arrived);
  }

  #acknowledged(packet: Packet<Receipt>, heldMs: number | undefined, nowMs: number): void {
    this.#justAcked = undefined;
    this.#prober.answered(nowMs);
    if (heldMs === undefined) return;
    const roundTripMs = Math.max(0, nowMs - packet.sentAt - heldMs);
    this.#window.measure(roundTripMs, nowMs);
    this.#copier.measured(roundTripMs, nowMs);
  }

  /** A packet with a body has come, which needs an answer. */
  #owe(timing: number, onLane: boolean, nowMs: number): void {
    this.#receivedAt = nowMs;
    const holdMs = this.#prober.holdMs(onLane);
    this.#ackDueAt = timing & URGENT ? nowMs : Math.min(this.#ackDueAt, nowMs + holdMs);
    this.#answer(nowMs);
  }

  #answer(nowMs: number): void {
    if (this.#closed || (nowMs < this.#ackDueAt && !this.#detector.needsAck(PEER))) return;
    const payload = this.#begin(nowMs, false).finish();
    this.#detector.addHeaderForPeerId(PEER, payload);
    this.#copier.cancel();
    this.#transmit(PACKET, payload);
  }

  #begin(nowMs: number, urgent: boolean): BitWriter {
    const { writer } = this.#options.wire;
    const flags = (this.#lanes.heard ? HEARD : 0) | (urgent ? URGENT : 0);
    return beginPacket(writer, this.#detector.headerBytes, flags, nowMs - this.#receivedAt);
  }

  /** Returns the packet's length. */
  #sendPacket(nowMs: number, probe: boolean, withState: boolean, withEvents: boolean): number {
    const { wire, sender } = this.#options;
    const limitBits = (MAX_PACKET_BYTES - wire.overheadBytes) * 8;
    const writer = this.#begin(nowMs, probe);
    writer.bool(withState);
    const receipt = withState
      ? this.#host.writeState(writer, limitBits - 1, this.#lossy, nowMs)
      : undefined;
    const room = withEvents ? limitBits : 0;
    const fragments = sender.write(writer, room, this.#gate, this.#draining);
    const payload = writer.finish();

    const packet = this.#track(payload, receipt, fragments, nowMs);
    if (probe) this.#prober.probed(nowMs);
    this.#copier.cancel();
    if (this.lane === "datagram" && (withState || withEvents)) this.#copier.offer(packet, payload);
    this.#transmit(PACKET, payload);
    return payload.length + wire.overheadBytes;
  }

  /** Fills in the loss header, and counts the packet as sent. */
  #track(
    payload: Uint8Array,
    receipt: Receipt | undefined,
    fragments: QueuedFragment[] | undefined,
    nowMs: number,
  ): Packet<Receipt> {
    const packet = {
      index: this.#window.sentIndex + 1,
      sentAt: nowMs,
      endByte: this.#window.spend(payload.length + this.#options.wire.overheadBytes),
      nextSentAt: Infinity,
      isCopied: false,
      receipt,
      fragments,
    };
    const sequence = this.#detector.addHeaderForPeerId(PEER, payload);
    if (!this.#detector.enqueueData(PEER, sequence, packet) && !this.#draining) {
      this.#settle(packet, false);
      throw new RaskError("TIMEOUT", "More packets than ackWindow are unacknowledged.");
    }
    this.#window.sent(packet);
    this.#prober.sentAt = nowMs;
    return packet;
  }

  #transmit(extOpcode: number, payload: Uint8Array): void {
    const { wire, stats } = this.#options;
    const message: Extension = { opcode: 255, extOpcode, payload };
    const datagram = this.#usesLane ? wire.codec.encode(message) : undefined;
    this.#host.sentPacket?.(datagram?.length ?? 0);
    this.#ackDueAt = Infinity;
    if (this.lane === "websocket") {
      stats.bytesSent += payload.length + wire.overheadBytes;
      this.#host.send(message);
    }
    // Last, because a lane may deliver at once and the answer may reuse the writer.
    if (!datagram) return;
    this.#lossyUntil = this.#window.sentIndex;
    stats.bytesSent += datagram.length;
    this.#lanes.send(datagram);
  }
}
