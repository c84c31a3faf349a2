import { RESTORED, ROLLED_BACK, UNBROKEN } from "@rask/connection/internal-server";

/** One stretch of a saved room in one process. A seat's secret ends with the id of its client's last. */
export interface Life {
  readonly id: string;
  /** The earlier ones from which this follows without a loss, the latest last. */
  readonly follows: readonly string[];
}

/** What has become of all that a client learnt in an earlier life of its room. */
export function standingOf(life: Life | undefined, known: string): number {
  if (!life || life.id === known) return UNBROKEN;
  return life.follows.includes(known) ? RESTORED : ROLLED_BACK;
}

/** Keeps one room's save up to date. */
export interface RoomSaver {
  readonly life: Life;
  /** Must succeed before a restored room runs any game code but `loadRoom`. */
  markRunning(): Promise<void>;
  /** The room has opened, or a seat, a secret or a ticket has changed. */
  soon(): void;
  save(): Promise<void>;
  /** The room has been suspended, or has closed and its listeners have ended. It never rejects. */
  finish(): Promise<void>;
}
