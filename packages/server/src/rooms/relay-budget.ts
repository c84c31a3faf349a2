import { backlogCostOf, TokenBucket } from "@rask/connection/internal-server";
import type { EncodedEvent } from "@rask/replication/internal-server";
import type { Limits } from "../limits.ts";

/**
 * How much one player's events may make game code queue for any other player. Without it, a client
 * that keeps within its own limits could fill the backlogs of all who hear its chat, and they would
 * be the ones to be closed. A player over its budget is not read, so its client sends again later.
 */
export class RelayBudget {
  readonly #bucket: TokenBucket;
  /** What the events in hand have queued so far, for each listener. */
  readonly #queued: Map<object, number> = new Map();

  constructor({ maxSendBytesPerSecond, maxBacklogBytes }: Limits, nowMs: number) {
    this.#bucket = new TokenBucket(maxSendBytesPerSecond / 2, maxBacklogBytes / 2, nowMs);
    // Joining anew must not be a way to a full budget.
    this.#bucket.tokens /= 4;
  }

  isSpent(nowMs: number): boolean {
    return this.#bucket.fill(nowMs) < 0;
  }

  /** An unreliable event is free, since a full backlog drops it. */
  count(listener: object, { bytes, reliable }: EncodedEvent): void {
    if (!reliable) return;
    this.#queued.set(listener, (this.#queued.get(listener) ?? 0) + backlogCostOf(bytes));
  }

  /** Pays for the listener who was given the most. */
  pay(): void {
    let most = 0;
    for (const cost of this.#queued.values()) most = Math.max(most, cost);
    this.#bucket.tokens -= most;
    this.#queued.clear();
  }
}

/** Charges what game code queues, while it handles a player's events, to that player. */
export class RelayMeter {
  #payer: RelayBudget | undefined;

  charge(payer: RelayBudget, handleEvents: () => void): void {
    this.#payer = payer;
    handleEvents();
    this.#payer = undefined;
    payer.pay();
  }

  /** An event was queued for the player who has this budget. */
  count(listener: RelayBudget, event: EncodedEvent): void {
    if (this.#payer !== listener) this.#payer?.count(listener, event);
  }
}
