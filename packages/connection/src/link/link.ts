import type { BitWriter } from "@rask/protocol-codec";
import type { LaneName, LaneSwitch } from "../lanes/lane-switch.ts";
import { COPY, PACKET } from "../protocol/messages.ts";
import { RaskError } from "../protocol/rask-error.ts";
import type { Extension, Wire } from "../protocol/wire.ts";
import { type CopyOptions, CopyScheduler } from "./copy-scheduler.ts";
import type { CreateLinkDetector } from "./link-detector.ts";
import { PacketBody, type Receipts, type SectionsOf } from "./packet-body.ts";
import { type Flight, PacketTracker } from "./packet-tracker.ts";
import {
  beginPacket,
  hasBody,
  hasContent,
  HEARD,
  heldMsOf,
  originalOf,
  packetOf,
  roomAfter,
  timingOf,
  URGENT,
} from "./packet.ts";
import { PathEstimate } from "./path-estimate.ts";
import { Prober, SOCKET_HOLD_MS } from "./prober.ts";
import type { Sending } from "./section.ts";
import { SendWindow } from "./send-window.ts";

export interface LinkOptions extends CopyOptions {
  readonly wire: Wire;
  readonly createDetector: CreateLinkDetector;
  readonly lanes: LaneSwitch;
  /** The way out for every packet. Its payload is valid only during the call. */
  readonly send: (packet: Extension) => void;
  readonly sendIntervalMs: number;
  readonly silenceMs: number;
  readonly ackWindow: number;
  readonly maxSendBytesPerSecond: number;
}

/** The part of the detector's window that is kept for probes. */
const PROBE_ROOM = 24;

/**
 * The tracked packets of one connection: when they go, and what became of them. Packets come in by
 * `receive` and leave by `send`. What they hold is up to the sections.
 */
export class Link<Contents extends readonly unknown[]> {
  readonly #options: LinkOptions;
  readonly #lanes: LaneSwitch;
  readonly #body: PacketBody<Contents>;
  readonly #tracker: PacketTracker;
  readonly #path: PathEstimate;
  readonly #window: SendWindow;
  readonly #prober: Prober;
  readonly #copies: CopyScheduler;
  #phase: "open" | "draining" | "closed" = "open";
  /** The lane that the estimate and the window are of. */
  #lane: LaneName = "websocket";
  /** The packet that the header being read acknowledges last. */
  #justAcked: Flight | undefined;
  /** Packets may be lost until all up to this have their verdicts, and a later one is acknowledged. */
  #lossyUntil: number = -1;
  #receivedAt: number = -Infinity;
  #ackDueAt: number = Infinity;
  /** The bytes that the codec leaves for a payload. */
  #room: number;

  constructor(options: LinkOptions, sections: SectionsOf<Contents>, nowMs: number) {
    const { ackWindow, pace, tickMs, stats } = options;
    const maxUnacked = Math.floor(Math.min(ackWindow - PROBE_ROOM, 2 * (pace?.burst ?? Infinity)));
    const tracking = { ackWindow, maxAckDelayMs: Math.ceil(SOCKET_HOLD_MS + tickMs) };
    this.#options = options;
    this.#lanes = options.lanes;
    this.#room = options.wire.packetRoom;
    this.#body = new PacketBody(sections);
    this.#tracker = new PacketTracker(options.createDetector, tracking, (flight, arrived) =>
      this.#settle(flight, arrived),
    );
    this.#path = new PathEstimate(stats, nowMs);
    this.#window = new SendWindow({ ...options, maxUnacked }, this.#path, nowMs);
    this.#prober = new Prober(tickMs, options.silenceMs, nowMs);
    this.#copies = new CopyScheduler(options, this.#path, this.#window);
  }

  /** When `flush` is next needed, if nothing new is given to it before. */
  get wakeAt(): number {
    const { deadline } = this.#lanes;
    return Math.min(this.#probeAt(), this.#ackDueAt, deadline, this.copyAt, this.#tracker.wakeAt);
  }

  /** When `sendCopy` is due, for an end that flushes only on its ticks. */
  get copyAt(): number {
    return this.#copies.dueAt;
  }

  hasData(nowMs: number): boolean {
    return this.#body.hasData(this.#sending(nowMs));
  }

  /** Whether a message only answers this end's packets and asks for nothing. */
  isAcknowledgement({ extOpcode, payload }: Extension): boolean {
    return extOpcode === PACKET && !hasBody(payload, this.#tracker.headerBytes);
  }

  /** Whether a message is an acknowledgement or a probe. */
  isEmpty({ extOpcode, payload }: Extension): boolean {
    return extOpcode === PACKET && !hasContent(payload, this.#tracker.headerBytes);
  }

  /** Takes a PACKET or a COPY, and returns what is new in it. Throws if it is malformed. */
  receive(message: Extension, onLane: boolean, nowMs: number): Contents | undefined {
    if (this.#phase === "closed") return undefined;
    const { wire, stats, lanes } = this.#options;
    const { extOpcode, payload } = message;
    const tracker = this.#tracker;
    const { headerBytes } = tracker;
    const timing = timingOf(payload, headerBytes);
    const original = extOpcode === COPY ? originalOf(payload, headerBytes) : undefined;
    const isAcknowledgement = this.isAcknowledgement(message);
    stats.bytesReceived += wire.codec.encodedLength(message);
    if (onLane) lanes.arrived((timing & HEARD) !== 0, nowMs);
    this.#followLane();

    tracker.setTime(nowMs);
    const canRead =
      isAcknowledgement || this.#body.canRead(wire.Reader, original ?? payload, headerBytes + 1);
    if (!canRead && !original) return undefined;
    // The detector refuses an original that came before, so no body is read twice.
    const isRescued = !!original && canRead && tracker.read(original);
    // To the detector, an acknowledgement is only a header and asks for none itself.
    const packet = isAcknowledgement ? payload.subarray(0, headerBytes) : payload;
    if (!tracker.read(packet) && !isRescued) return undefined;
    if (this.#justAcked) this.#measure(this.#justAcked, heldMsOf(timing), nowMs);
    if (isAcknowledgement) return undefined;

    const reader = new wire.Reader(original ?? payload, headerBytes + 1);
    const contents = original && !isRescued ? undefined : this.#body.read(reader);
    this.#receivedAt = nowMs;
    const holdMs = this.#prober.holdMs(onLane);
    this.#ackDueAt = timing & URGENT ? nowMs : Math.min(this.#ackDueAt, nowMs + holdMs);
    this.#answer(nowMs);
    return contents;
  }

  /** Sends what is due. Throws `TIMEOUT` if the peer has been silent for too long. */
  flush(nowMs: number, withData: boolean): void {
    if (this.#phase === "closed") return;
    this.#checkPath(nowMs);
    let probe = nowMs >= this.#probeAt();
    if (withData) {
      let allowance = this.#window.allowance(nowMs);
      this.#body.plan(allowance, nowMs);
      let hasData = allowance > 0 && this.hasData(nowMs);
      while (hasData && this.#hasRoom() && this.#mayPass(nowMs)) {
        allowance -= this.#sendData(nowMs, probe);
        hasData =
          this.#body.passTurn(this.#sending(nowMs)) && allowance > 0 && !this.#window.isFull;
        probe = false;
      }
    }
    if (probe && this.#mayPass(nowMs)) this.#sendProbe(nowMs);
    if (nowMs >= this.copyAt) this.sendCopy(nowMs);
    this.#answer(nowMs);
  }

  /** A copy is a tracked packet of its own, so that the loss and the round trip stay measurable. */
  sendCopy(nowMs: number): void {
    this.#followLane();
    if (this.#lanes.isFull) this.#copies.cancel();
    const original = this.#copies.take(nowMs);
    if (!original) return;
    const writer = this.#begin(nowMs, false);
    for (const byte of original) writer.uint(byte, 8);
    const copy = packetOf(writer, COPY);
    this.#tracker.setTime(nowMs);
    this.#track(copy, undefined, false, nowMs);
    this.#transmit(copy);
  }

  /**
   * Before a deliberate close: puts all that is unacknowledged on the WebSocket, whatever the
   * budget. Returns false while the pace holds some of it back.
   */
  drain(nowMs: number): boolean {
    if (this.#phase === "closed") return true;
    if (this.#phase === "open") {
      this.#phase = "draining";
      this.#lanes.close();
      this.#tracker.giveUp();
      this.#body.beforeLast();
    }
    while (this.hasData(nowMs)) {
      if (!this.#mayPass(nowMs)) return false;
      this.#sendData(nowMs, false);
    }
    return true;
  }

  /** What is still in flight counts as lost, so that a later link sends it again. */
  close(): void {
    if (this.#phase === "closed") return;
    this.#phase = "closed";
    this.#copies.cancel();
    this.#lanes.close();
    this.#tracker.close();
  }

  #checkPath(nowMs: number): void {
    const { lanes, silenceMs } = this.#options;
    this.#followLane();
    this.#tracker.setTime(nowMs);
    this.#tracker.reportLosses();
    if (this.#prober.isSilent(nowMs)) {
      throw new RaskError("TIMEOUT", `Nothing was acknowledged within silenceMs (${silenceMs}).`);
    }
    // If only the way out is dead, it is the peer that hears nothing and gives the lane up.
    const isStalled = this.#prober.mayBlame && this.#window.isStalled(nowMs, lanes.heardAt);
    if (isStalled && this.#lane === "datagram") lanes.fail();
    lanes.update(nowMs);
    this.#followLane();
  }

  /** Nothing that is known of one lane holds for the other. */
  #followLane(): void {
    const { lane } = this.#lanes;
    if (lane === this.#lane || this.#phase === "closed") return;
    this.#lane = lane;
    this.#path.reset();
    this.#copies.cancel();
    this.#tracker.pathChanged();
    if (lane === "datagram") return;
    this.#window.reset();
    // The answer to a probe brings the verdicts on what the datagram lane swallowed.
    this.#prober.sentAt = -Infinity;
  }

  #probeAt(): number {
    return this.#prober.dueAt(this.#lanes.phase, this.#window, this.#path);
  }

  /** What waits for a full lane goes later, with newer values, where a dropped packet would be lost. */
  #hasRoom(): boolean {
    const { isFull } = this.#lanes;
    this.#window.laneWasFull ||= isFull;
    return !isFull;
  }

  #mayPass(nowMs: number): boolean {
    return this.#options.pace?.take(nowMs) ?? true;
  }

  #sending(nowMs: number): Sending {
    const isLast = this.#phase === "draining";
    const unsureFrom = Math.min(this.#window.ackedIndex, this.#tracker.oldestIndex);
    const mayLose = this.#lanes.isInUse || unsureFrom <= this.#lossyUntil;
    return { nowMs, lossy: mayLose && !isLast, isLast };
  }

  #settle(flight: Flight, arrived: boolean): void {
    const { receipts } = flight;
    const counts = this.#phase === "open";
    if (counts && flight.testsPath) this.#path.count(arrived);
    if (arrived) {
      if (counts) this.#window.acknowledge(flight);
      if (flight.index > (this.#justAcked?.index ?? 0)) this.#justAcked = flight;
    } else {
      this.#lossyUntil = this.#window.sentIndex;
      if (counts && receipts) this.#options.stats.repairs++;
    }
    if (receipts) this.#body.settle(receipts, arrived);
  }

  #measure(flight: Flight, heldMs: number | undefined, nowMs: number): void {
    this.#justAcked = undefined;
    this.#prober.answered(nowMs);
    if (heldMs === undefined) return this.#window.answered(flight, undefined, nowMs);
    const roundTripMs = Math.max(0, nowMs - flight.sentAt - heldMs);
    const report = this.#path.measure(roundTripMs, nowMs);
    if (report) this.#window.adapt(report);
    this.#window.answered(flight, roundTripMs, nowMs);
    this.#copies.measured(roundTripMs, nowMs);
  }

  #answer(nowMs: number): void {
    if (this.#phase === "closed" || (nowMs < this.#ackDueAt && !this.#tracker.needsAck)) return;
    const packet = packetOf(this.#begin(nowMs, false), PACKET);
    this.#tracker.stamp(packet.payload);
    this.#copies.cancel();
    this.#transmit(packet);
  }

  /** Returns the packet's length. */
  #sendData(nowMs: number, isProbe: boolean): number {
    const writer = this.#begin(nowMs, isProbe);
    const receipts = this.#body.writeNext(writer, this.#room * 8, this.#sending(nowMs));
    const packet = packetOf(writer, PACKET);
    const flight = this.#track(packet, receipts, isProbe, nowMs);
    if (this.#window.awaits(flight)) packet.payload[this.#tracker.headerBytes]! |= URGENT;
    this.#room = roomAfter(this.#room, packet.payload.length, flight.bytes);
    if (this.#lanes.lane === "datagram") this.#copies.offer(flight, packet.payload);
    this.#transmit(packet);
    return flight.bytes;
  }

  #sendProbe(nowMs: number): void {
    const writer = this.#begin(nowMs, true);
    this.#body.writeEmpty(writer);
    const packet = packetOf(writer, PACKET);
    const testsPath = !this.#lanes.isFull;
    this.#track(packet, undefined, true, nowMs).testsPath = testsPath;
    this.#transmit(packet);
  }

  #begin(nowMs: number, urgent: boolean): BitWriter {
    const { wire, lanes } = this.#options;
    const flags = (lanes.heardAt > -Infinity ? HEARD : 0) | (urgent ? URGENT : 0);
    return beginPacket(wire.writer, this.#tracker.headerBytes, flags, nowMs - this.#receivedAt);
  }

  #track(packet: Extension, receipts: Receipts | undefined, probe: boolean, nowMs: number): Flight {
    const bytes = this.#options.wire.codec.encodedLength(packet);
    const flight = this.#window.launch(bytes, receipts, nowMs);
    if (!this.#tracker.track(packet.payload, flight) && this.#phase !== "draining") {
      throw new RaskError("TIMEOUT", "More packets than ackWindow are unacknowledged.");
    }
    this.#prober.sentAt = nowMs;
    if (probe) this.#prober.probed(nowMs);
    this.#copies.cancel();
    return flight;
  }

  #transmit(packet: Extension): void {
    this.#ackDueAt = Infinity;
    if (this.#lanes.isInUse) this.#lossyUntil = this.#window.sentIndex;
    this.#options.send(packet);
    this.#followLane();
  }
}
