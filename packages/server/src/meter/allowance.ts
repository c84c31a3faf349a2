import { TokenBucket } from "@rask/connection/internal-server";

/** A rate for work that can wait. Each payer waits out the debt up to its own, so they go in turn. */
export class Allowance extends TokenBucket {
  constructor(perSecond: number, burstSeconds: number, nowMs: number) {
    super(perSecond, perSecond * burstSeconds, nowMs);
  }

  /** How long `cost` would take to pay off. */
  waitMsFor(cost: number, nowMs: number): number {
    return Math.max(0, ((cost - this.fill(nowMs)) * 1000) / this.perSecond);
  }

  /** Returns how long that takes to pay off. */
  spend(cost: number, nowMs: number): number {
    const waitMs = this.waitMsFor(cost, nowMs);
    this.tokens -= cost;
    return waitMs;
  }

  /** For work that is done already. The debt is at most one burst, so nobody is locked out for long. */
  charge(cost: number, nowMs: number): void {
    this.tokens = Math.max(-this.burst, this.fill(nowMs) - cost);
  }

  isFull(nowMs: number): boolean {
    return this.fill(nowMs) >= this.burst;
  }
}
