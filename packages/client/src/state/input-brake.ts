/** Inputs that go unacknowledged for this long beyond the round trip are in an outage. */
const OUTAGE_MS = 500;
/** Enough for the longest backlog to drain. A room that takes no inputs must not hold the brake. */
const MAX_DRAIN_MS = 3000;
const SLOWDOWN = 4;

/** The numbers of a client's newest inputs. */
export interface InputCounts {
  readonly made: number;
  readonly received: number;
  readonly applied: number;
}

/**
 * The server applies one input a tick and drops none, so the ticks that it spent waiting in an outage
 * can only be made up by making fewer inputs. This slows the client's ticks from early in an outage
 * until no more inputs are under way than before it.
 */
export class InputBrake {
  #received: number = -1;
  #flowedAt: number = 0;
  #usualLead: number = 0;
  #onUntil: number = -Infinity;

  /** Asked once a tick. Returns how many times longer that tick is to be. */
  slowdown({ made, received, applied }: InputCounts, roundTripMs: number, nowMs: number): number {
    const lead = made - applied;
    const flows = received !== this.#received || received >= made;
    this.#received = received;
    if (flows) this.#flowedAt = nowMs;
    if (nowMs - this.#flowedAt > roundTripMs + OUTAGE_MS) this.#onUntil = nowMs + MAX_DRAIN_MS;
    else if (lead <= this.#usualLead) this.#onUntil = -Infinity;
    if (nowMs < this.#onUntil) return SLOWDOWN;
    if (flows) this.#usualLead = lead;
    return 1;
  }
}
