import type { Detector, LossDetectorOptions, LossHandler } from "@rask/loss-detector";
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type { Clock } from "../clock.ts";
import type { DatagramTransport } from "../lanes/datagram-transport.ts";
import type { EventReceiver } from "../events/event-receiver.ts";
import type { EventSender } from "../events/event-sender.ts";
import type { LinkStats } from "./link-stats.ts";
import type { TokenBucket } from "../token-bucket.ts";
import type { Extension, Wire } from "../protocol/wire.ts";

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
  /** Only to a peer that knows COPY. */
  readonly sendsCopies: boolean;
  readonly sender: EventSender;
  readonly receiver: EventReceiver;
  readonly stats: LinkStats;
  readonly tickMs: number;
  readonly sendIntervalMs: number;
  readonly silenceMs: number;
  readonly ackWindow: number;
  readonly maxSendBytesPerSecond: number;
  /** One token a tracked packet, for an end whose peer limits its rate. */
  readonly pace?: TokenBucket;
}
