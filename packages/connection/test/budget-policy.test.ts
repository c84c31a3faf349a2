import { expect, test } from "vitest";
import { nextBudget } from "../src/link/budget-policy.ts";

const MAX = 256_000;
const CLEAN = { durationMs: 200, queueMs: 0, lossRate: 0 };

/** The budget after so many reports, for a sender that uses all of it. */
function after(reports, allowed, pathAt) {
  for (; reports > 0; reports--) {
    allowed = nextBudget({ allowed, used: allowed, max: MAX }, { ...CLEAN, ...pathAt(allowed) });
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
  expect(after(10, MAX, () => ({ lossRate: 0.5 }))).toBe(MAX / 8);
  expect(after(50, MAX, () => ({ queueMs: 500 }))).toBe(4096);
});
