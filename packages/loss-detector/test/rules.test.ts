import { presets } from "@rask/netsim";
import fc from "fast-check";
import { expect, test } from "vitest";
import { simulate } from "./simulation.ts";

const share = fc.nat(10).map((tenths) => tenths / 10);
const conditions = fc.record({
  loss: share,
  burstLength: fc.constantFrom(1, 4, 40),
  delayMs: fc.nat(800),
  jitterMs: fc.nat(200),
  reorder: share,
  reorderMs: fc.nat(500),
  duplicate: share,
});

test("the rules hold on any pair of links", () => {
  const scenario = fc.record({
    seed: fc.nat(),
    conditions,
    backConditions: conditions,
    gapMs: fc.constantFrom(0.1, 5, 100),
    backShare: share,
    untrackedShare: fc.constantFrom(0, 0.5),
    options: fc.record({
      ackWindow: fc.constantFrom(4, 1024),
      reorderTolerance: fc.constantFrom(0, 1, 3, 32),
      maxAckDelayMs: fc.constantFrom(0, 25),
    }),
  });
  const property = fc.property(scenario, (given) => {
    const { faults, tracked } = simulate({ ...given, packets: 500 });
    expect(faults).toEqual({});
    expect(tracked).toBeGreaterThan(0);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([0, 32])("the rules hold across a wrap, with reorderTolerance %d", (reorderTolerance) => {
  const options = { reorderTolerance };
  const result = simulate({ seed: 1, packets: 140_000, conditions: presets.awful, options });
  expect(result.faults).toEqual({});
  expect(result.tracked).toBe(140_000);
  expect(result.falseLost / result.lost).toBeLessThan(0.2);
});

test("no loss is false when every acknowledgement comes in time", () => {
  const { lost, falseLost } = simulate({
    seed: 1,
    packets: 20_000,
    gapMs: 1,
    conditions: { delayMs: 20, loss: 0.3 },
    backConditions: { delayMs: 20 },
    backShare: 0,
  });
  expect(lost).toBeGreaterThan(5000);
  expect(falseLost).toBe(0);
});
