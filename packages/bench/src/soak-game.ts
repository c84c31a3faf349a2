// What the soak's two processes share.
import { defineGame, field } from "@rask/replication";

export const TICK_RATE = 20;
/** Each end sends each player's next event this often, also while the connection is down. */
export const TICKS_PER_EVENT = 5;

export const game = defineGame({ events: { count: { number: field.uint(32) } } });

/** The events of one direction, for all players. Each player's are numbered from 1. */
export class Tally {
  sent: number = 0;
  received: number = 0;
  skipped: number = 0;
  repeated: number = 0;

  /** Returns the highest number that this player has now had. */
  receive(number: number, highest: number): number {
    this.received++;
    if (number <= highest) this.repeated++;
    else this.skipped += number - highest - 1;
    return Math.max(number, highest);
  }
}

/** One end's count of what it has sent and received. */
export type Counts = Pick<Tally, "sent" | "received" | "skipped" | "repeated">;

/** `memory` collects garbage first, and `finish` stops the server's events. */
export type Request = "memory" | "counts" | "finish";

export interface Sample {
  readonly url: string;
  readonly atMs: number;
  readonly events: Counts;
  readonly players: number;
  readonly ticks: number;
  readonly errors: number;
  readonly cpuMs: number;
  readonly rssBytes: number;
  /** The JavaScript heap and the buffers outside it. */
  readonly heapBytes: number;
}
