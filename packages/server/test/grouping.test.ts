import { createRandom } from "@rask/netsim";
import { expect, test } from "vitest";
import { Grouping } from "../src/matchmaker/grouping.ts";

const spanOf = (group) =>
  Math.max(...group.map(({ rating }) => rating)) - Math.min(...group.map(({ rating }) => rating));
const playersOf = (group) => group.reduce((sum, { size }) => sum + size, 0);
const subsetsOf = (items) =>
  items.reduce((subsets, item) => subsets.flatMap((subset) => [subset, [...subset, item]]), [[]]);

test("it finds the closest group that trying every subset finds", () => {
  const random = createRandom(1);
  const below = (limit) => Math.floor(random() * limit);
  const counts = { found: 0, none: 0 };
  for (let round = 0; round < 1500; round++) {
    const [seats, range] = [1 + below(6), below(12)];
    const parties = Array.from({ length: 1 + below(9) }, (_, id) => ({
      id,
      rating: below(15),
      size: 1 + below(Math.min(3, seats)),
    }));
    const [first, ...others] = parties;
    const spans = subsetsOf(others)
      .map((subset) => [first, ...subset])
      .filter((group) => playersOf(group) === seats && spanOf(group) <= range)
      .map(spanOf);
    const group = new Grouping(seats, parties).take(first, range);
    counts[group ? "found" : "none"]++;
    expect(group ? spanOf(group) : Infinity).toBe(Math.min(...spans));
    if (group) expect([playersOf([...new Set(group)]), group[0]]).toEqual([seats, first]);
  }
  expect(Math.min(counts.found, counts.none)).toBeGreaterThan(300);
});

test("among equal ratings the earlier parties go first, and each goes once", () => {
  const parties = [0, 1, 2, 3, 4].map((id) => ({ id, rating: 7, size: 1 }));
  const grouping = new Grouping(2, parties);
  const groups = parties.map((party) => grouping.take(party, 0)?.map(({ id }) => id));
  expect(groups).toEqual([[0, 1], undefined, [2, 3], undefined, undefined]);
});
