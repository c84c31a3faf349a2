import type { LaneSwitch } from "../lanes/lane-switch.ts";
import type { PathEstimate } from "./path-estimate.ts";
import type { SendWindow } from "./send-window.ts";

/** Nothing is lost on a WebSocket, so an answer can wait this long for a packet to ride on. */
export const SOCKET_HOLD_MS = 100;
const HEARTBEAT_MS = 2000;
const LANE_PROBE_MS = 100;
const SOCKET_PROBE_MS = 250;
/** A process that was frozen must ask this often before it blames the path. */
export const PROBES_BEFORE_BLAME = 3;

/** Times the probes, which ask for an answer at once: to try a lane, find a loss, or show life. */
export class Prober {
  /** When any tracked packet was last sent. */
  sentAt: number;
  readonly #tickMs: number;
  readonly #silenceMs: number;
  #unanswered: number = 0;
  #probedAt: number = -Infinity;
  #answeredAt: number;

  constructor(tickMs: number, silenceMs: number, nowMs: number) {
    this.#tickMs = tickMs;
    this.#silenceMs = silenceMs;
    this.sentAt = this.#answeredAt = nowMs;
  }

  get mayBlame(): boolean {
    return this.#unanswered >= PROBES_BEFORE_BLAME;
  }

  isSilent(nowMs: number): boolean {
    return this.mayBlame && nowMs - this.#answeredAt > this.#silenceMs;
  }

  /** How long an end may hold its answer to a packet. */
  holdMs(onLane: boolean): number {
    return onLane ? Math.min(1.25 * this.#tickMs, SOCKET_HOLD_MS) : SOCKET_HOLD_MS;
  }

  dueAt(phase: LaneSwitch["phase"], window: SendWindow, path: PathEstimate): number {
    // Probes pile up behind a stall and land at once, which a peer with small limits would refuse.
    if (window.isFull && this.mayBlame) return this.#probedAt + this.#silenceMs / 4;
    if (phase === "trial") return this.#probedAt + LANE_PROBE_MS;
    const onLane = phase === "active";
    const answerMs = path.roundTripMs + 2 * path.jitterMs + this.holdMs(onLane) + this.#tickMs;
    const againAt = this.#probedAt + (onLane ? LANE_PROBE_MS : SOCKET_PROBE_MS);
    const heartbeatAt = this.sentAt + Math.min(HEARTBEAT_MS, this.#silenceMs / 4);
    return Math.min(Math.max(window.waitingSince + answerMs + 20, againAt), heartbeatAt);
  }

  probed(nowMs: number): void {
    this.#unanswered++;
    this.#probedAt = nowMs;
  }

  answered(nowMs: number): void {
    this.#unanswered = 0;
    this.#answeredAt = nowMs;
  }
}
