import type { LaneName, LinkStats } from "@rask/connection";
import type { EventReceiver, EventSender } from "@rask/connection/internal-client";
import type { Message } from "@rask/protocol-codec";
import type { Outbox } from "@rask/replication/internal-client";
import type { Downloads } from "../resources/downloads.ts";
import type { ClientRoom } from "../state/client-room.ts";
import type { Readiness } from "../state/readiness.ts";

/** One connection of a client, in the protocol that the server speaks. */
export interface Session {
  /** Where the server has said that the room goes on. */
  readonly movedTo?: string | undefined;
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
export interface SeatParts {
  readonly room: ClientRoom;
  readonly outbox: Outbox;
  readonly downloads: Downloads;
  readonly sender: EventSender;
  readonly receiver: EventReceiver;
  readonly stats: LinkStats;
  readonly readiness: Readiness;
}

export interface LaneListener {
  receive(datagram: Uint8Array): void;
  changed(): void;
}
