// What the inspector's page is sent. Players' text is in it as it came.
import type { ProfileReport } from "@rask/server";

export const SAMPLE_MS = 500;
export const HISTORY_SAMPLES = 120;

export interface RoomLine {
  readonly name: string;
  readonly kind: string | undefined;
  readonly players: number;
  readonly capacity: number;
}

export interface PlayerLine {
  readonly id: number;
  /** From its params or its user, if either has a `name`. */
  readonly name: string;
  readonly status: "datagram" | "websocket" | "plain" | "away";
  readonly spectator: boolean;
  readonly roundTripMs: number;
  readonly lossRate: number;
}

export interface Sample {
  readonly bytesPerSecond: number;
  readonly tickMs: number;
  readonly maxTickMs: number;
  /** These two are means over the players who are here. */
  readonly roundTripMs: number;
  readonly lossRate: number;
}

/** Its `bytesPerSecond` is the sum of its parts', if it has any. */
export interface Cost {
  readonly sort: "type" | "field" | "event" | "answer" | "overhead";
  readonly name: string;
  readonly bytesPerSecond: number;
  readonly parts: readonly Cost[];
}

export interface TreeNode {
  /** Names it from one view to the next. */
  readonly path: string;
  readonly label: string;
  /** A value, or a glimpse of a branch's. */
  readonly text: string;
  /** A value's `typeof`, or `branch`. */
  readonly sort: string;
  /** Only an open branch has them. */
  readonly children?: readonly TreeNode[];
}

export interface RoomView {
  readonly name: string;
  readonly tick: number;
  readonly players: readonly PlayerLine[];
  /** Oldest first. */
  readonly history: readonly Sample[];
  readonly costs: readonly Cost[];
  readonly unhandled: ProfileReport["unhandled"];
  /** The player whose sight the tree shows. */
  readonly viewer: number | undefined;
  readonly tree: readonly TreeNode[];
}

export interface View {
  readonly rooms: readonly RoomLine[];
  readonly roomCount: number;
  readonly room: RoomView | undefined;
}
