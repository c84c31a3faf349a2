import { expect, test } from "vitest";
import { nextBudget } from "../src/link/budget-policy.ts";

const MAX = 256_000;
const CLEAN = { durationMs: 200, queueMs: 0, jitterMs: 0, lossRate: 0, hasLoss: false };

/** The budget after so many reports, for a sender that uses all of it. */
function after(reports, allowed, pathAt, usage = {}) {
  for (; reports > 0; reports--) {
    const usual = { allowed, used: allowed, arrived: allowed, max: MAX, sendIntervalMs: 33 };
    allowed = nextBudget({ ...usual, ...usage }, { ...CLEAN, ...pathAt(allowed) });
  }
  return allowed;
}

test("a clean path takes the budget back to its ceiling, and no further", () => {
  expect(after(30, 4096, () => ({}))).toBe(MAX);
});

test("the budget stays near what the path carries without a queue", () => {
  const path = (allowed) => ({ queueMs: allowed > 50_000 ? 300 : 0 });
  for (const reports of [20, 21, 22, 23]) {
    expect(Math.abs(after(reports, MAX, path) - 50_000)).toBeLessThan(15_000);
  }
});

test("loss alone leaves an eighth of the budget, and a queue leaves 4 KiB a second", () => {
  expect(after(10, MAX, () => ({ lossRate: 0.5, hasLoss: true }))).toBe(MAX / 8);
  expect(after(50, MAX, () => ({ queueMs: 500 }))).toBe(4096);
});

test("a short queue shrinks the budget only if it overflows, or is held short", () => {
  const short = () => ({ queueMs: 40 });
  const overflowing = () => ({ queueMs: 40, hasLoss: true });
  expect(after(1, 100_000, short)).toBeGreaterThan(100_000);
  expect(after(1, 100_000, overflowing)).toBe(70_000);
  expect(after(1, 100_000, short, { wasLimited: true })).toBe(70_000);
  // The stalls of a lossy socket are no standing queue.
  const stalling = () => ({ queueMs: 40, jitterMs: 60 });
  expect(after(1, 100_000, stalling, { wasLimited: true })).toBeGreaterThan(100_000);
  // A game that sends little is not the cause, and keeps its copies.
  expect(after(1, MAX, overflowing, { used: 2000 })).toBe(MAX);
});

test("a queue that is already draining is not answered with a second cut", () => {
  expect(after(1, 30_000, () => ({ queueMs: 200 }), { arrived: 45_000 })).toBe(30_000);
});
