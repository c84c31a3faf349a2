import type { EventReceiver, EventSender, LaneName, LinkStats } from "@rask/connection/internal";
import type { Message } from "@rask/protocol-codec";
import type { Outbox } from "@rask/replication/internal";
import type { Mirror } from "../state/client-room.ts";
import type { Downloads } from "../resources/downloads.ts";

/** One connection of a client, in the protocol that the server speaks. */
export interface Session {
  readonly lane: LaneName;
  /** Throws if the message is malformed. */
  receive(message: Message, onLane: boolean, nowMs: number): void;
  /** Sends what is due. Throws if the server is silent. */
  flush(nowMs: number): void;
  /** When `flush` is next needed. */
  wakeAt(nowMs: number): number;
  /** Sends what still waits, before a deliberate close. False while the pace holds some back. */
  drain(nowMs: number): boolean;
  close?(): void;
}

/** The parts of a client that outlive a connection. */
export interface SessionHost {
  readonly mirror: Mirror;
  readonly outbox: Outbox;
  readonly downloads: Downloads;
  readonly sender: EventSender;
  readonly receiver: EventReceiver;
  readonly stats: LinkStats;
  receiveDatagram(bytes: Uint8Array): void;
  laneChanged(): void;
}
