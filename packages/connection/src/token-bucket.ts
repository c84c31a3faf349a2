/** Allows `perSecond` on average and `burst` at once. Spending more than is there leaves a debt. */
export class TokenBucket {
  perSecond: number;
  burst: number;
  tokens: number;
  #filledAt: number;

  constructor(perSecond: number, burst: number, nowMs: number) {
    this.perSecond = perSecond;
    this.tokens = this.burst = burst;
    this.#filledAt = nowMs;
  }

  /** Returns the tokens at hand. */
  fill(nowMs: number): number {
    const earned = ((nowMs - this.#filledAt) * this.perSecond) / 1000;
    this.#filledAt = nowMs;
    return (this.tokens = Math.min(this.burst, this.tokens + earned));
  }

  isMostlyFull(nowMs: number): boolean {
    return this.fill(nowMs) > this.burst / 2;
  }

  take(nowMs: number): boolean {
    if (this.fill(nowMs) < 1) return false;
    this.tokens--;
    return true;
  }
}
