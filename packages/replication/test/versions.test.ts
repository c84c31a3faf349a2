import { createRandom } from "@rask/netsim";
import { expect, test } from "vitest";
import { MAX_AGE, Versions } from "../src/format/v2/versions.ts";

test("an entity's history reaches every frame that a packet may name, and stays bounded", () => {
  const random = createRandom(1);
  const versions = new Versions(2);
  const truth = [];
  for (let frame = 1; frame < 3000; frame++) {
    const changes = frame === 1 || random() < [0.02, 0.3, 1][Math.floor(frame / 100) % 3];
    if (changes) versions.numbers[versions.add(frame) + 1] = -frame;
    truth[frame] = changes ? -frame : truth[frame - 1];
    const named = Math.max(1, frame - MAX_AGE);
    const found = truth
      .slice(named)
      .map((_, at) => versions.numbers[versions.find(named + at) + 1]);
    expect(found).toEqual(truth.slice(named));
  }
  expect(versions.find(2000)).toBe(-1);
  expect(versions.numbers.length).toBe(3 * (MAX_AGE + 1));
});
