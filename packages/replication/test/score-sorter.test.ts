import { expect, test } from "vitest";
import { ScoreSorter } from "../src/send/score-sorter.ts";

function sorted(scores, sorter = new ScoreSorter()) {
  sorter.begin(scores.length);
  for (const score of scores) sorter.add(score);
  return sorter.sorted(scores.map((_, at) => at));
}

test("the highest score comes first, and equal ones keep their order", () => {
  const sorter = new ScoreSorter();
  const all = [1, 2, 3, 0, 0.25, 8, 31, 32, 1000, 1e-300, 1e300, Infinity];
  for (let count = 0; count < 200; count++) {
    const kinds = 1 + (count % all.length);
    const scores = Array.from(
      { length: count },
      (_, at) => all[((at * at * 7 + count) % 61) % kinds],
    );
    const expected = scores.map((_, at) => at).sort((a, b) => scores[b] - scores[a] || a - b);
    expect(sorted(scores, sorter)).toEqual(expected);
  }
});

test("scores that are 2% apart are told apart", () => {
  const scores = Array.from({ length: 500 }, (_, at) => 1.02 ** at);
  expect(sorted(scores)).toEqual(scores.map((_, at) => 499 - at));
});
