import type { LossDetectorOptions } from "@rask/loss-detector";
import { blameInputOfPart } from "../protocol/bad-input.ts";
import type { CreateLinkDetector, LinkDetector } from "./link-detector.ts";
import type { Receipts } from "./packet-body.ts";

/** A tracked packet that was sent. */
export interface Flight {
  /** Counted from 1. */
  readonly index: number;
  readonly sentAt: number;
  /** With all that the codec adds. */
  readonly bytes: number;
  /** The bytes sent on this link up to the packet's end. */
  readonly endByte: number;
  /** The bytes that were known to have arrived when it was sent. */
  readonly arrivedBefore: number;
  readonly receipts: Receipts | undefined;
  /** The packet that was sent after it, while this or an older one is unsettled. */
  next: Flight | undefined;
  isSettled: boolean;
  /** Its verdict tells what the path loses. Not so if a copy went after it, or the lane was full. */
  testsPath: boolean;
}

const PEER = 0;

/** A loss detector as one link sees it: one peer, and one verdict for each packet. */
export class PacketTracker {
  readonly headerBytes: number;
  readonly #detector: LinkDetector<Flight>;
  readonly #onVerdict: (flight: Flight, arrived: boolean) => void;
  #oldest: Flight | undefined;
  #newest: Flight | undefined;
  /** Stays set if a verdict throws, which is then no refusal by the detector. */
  #isSettling: boolean = false;

  constructor(
    create: CreateLinkDetector,
    options: Omit<LossDetectorOptions, "maxPeerCount">,
    onVerdict: (flight: Flight, arrived: boolean) => void,
  ) {
    this.#onVerdict = onVerdict;
    this.#detector = create<Flight>(
      {
        onPacketAcked: (_, flight) => this.#settle(flight, true),
        onPacketLost: (_, flight) => this.#settle(flight, false),
      },
      { maxPeerCount: 1, ...options },
    );
    this.#detector.addPeer(PEER);
    this.headerBytes = this.#detector.headerBytes;
  }

  /** When a packet next times out, or an answer falls due. */
  get wakeAt(): number {
    return this.#detector.nextTimeoutMs() ?? Infinity;
  }

  /** The index of the oldest packet without a verdict. */
  get oldestIndex(): number {
    return this.#oldest?.index ?? Infinity;
  }

  get needsAck(): boolean {
    return this.#detector.needsAck(PEER);
  }

  setTime(nowMs: number): void {
    this.#detector.update(nowMs);
  }

  /** Reports what the packet acknowledges. False if it is not the newest, and must be dropped. */
  read(packet: Uint8Array): boolean {
    try {
      return this.#detector.readHeaderOfPeerId(PEER, packet);
    } catch (error) {
      throw this.#isSettling ? error : blameInputOfPart(error, "loss detector");
    }
  }

  /** Fills in the header of a packet that needs no verdict. */
  stamp(payload: Uint8Array): void {
    this.#detector.addHeaderForPeerId(PEER, payload);
  }

  /** Fills in the header. False if the detector is full, and will give no verdict. */
  track(payload: Uint8Array, flight: Flight): boolean {
    if (this.#oldest) this.#newest!.next = flight;
    else this.#oldest = flight;
    this.#newest = flight;
    const sequence = this.#detector.addHeaderForPeerId(PEER, payload);
    return this.#detector.enqueueData(PEER, sequence, flight);
  }

  reportLosses(): void {
    this.#detector.executeLostPackets();
  }

  /** Reports all that is in flight as lost. What the detector says of it later is ignored. */
  giveUp(): void {
    this.reportLosses();
    for (let oldest; (oldest = this.#dropSettled());) this.#settle(oldest, false);
  }

  pathChanged(): void {
    this.#detector.resetRoundTrip?.(PEER);
  }

  close(): void {
    this.#detector.removePeer(PEER);
    this.giveUp();
  }

  #settle(flight: Flight, arrived: boolean): void {
    if (flight.isSettled) return;
    flight.isSettled = this.#isSettling = true;
    this.#onVerdict(flight, arrived);
    this.#dropSettled();
    this.#isSettling = false;
  }

  /** Returns the oldest flight that is left. */
  #dropSettled(): Flight | undefined {
    for (let oldest; (oldest = this.#oldest)?.isSettled;) {
      this.#oldest = oldest.next;
      // One dead flight in the old generation would carry all later ones through each collection.
      oldest.next = undefined;
    }
    return this.#oldest;
  }
}
