import { expect, test } from "vitest";
import { unknownOptions } from "../src/unknown-options.ts";

const KNOWN = ["radius", "focus"];

test("one message names every unknown option, and the known ones", () => {
  expect(unknownOptions("setInterest", { radius: 1, fokus: 2, toString: 3 }, KNOWN)).toBe(
    'setInterest has no option "fokus" or "toString". It has radius, focus.',
  );
});

test.each([{ radius: 1, focus: undefined }, {}, undefined, null])("%j is no mistake", (given) => {
  expect(unknownOptions("setInterest", given, KNOWN)).toBeUndefined();
});
