import { createRandom } from "@rask/netsim";
import { expect, test } from "vitest";
import { ItemStamps } from "../src/world/nested/item-stamps.ts";

test.each([0, 64, 2048, 5000])("the changes of an array of about %i items are found", (length) => {
  const random = createRandom(length);
  const below = (bound) => Math.floor(random() * bound);
  const [stamps, model] = [new ItemStamps(length), new Array(length).fill(0)];
  for (let frame = 1; frame <= 300; frame++) {
    if (model.length > 0 && below(3)) {
      const index = below(model.length);
      stamps.set(index, (model[index] = frame));
    } else {
      // Often at the end, where a block comes or goes.
      const index = model.length - below(Math.min(model.length, below(2) ? 40 : Infinity) + 1);
      const [removed, added] = [below(Math.min(40, model.length - index) + 1), below(30)];
      stamps.splice(index, removed, added, frame);
      model.splice(index, removed, ...new Array(added).fill(frame));
    }
    if (below(3) === 0) continue;
    const base = Math.max(0, frame - 1 - below(10));
    const changed = [...model.keys()].filter((index) => model[index] > base);
    expect(stamps.since(base), `frame ${frame}`).toEqual(changed);
  }
});
