// The bytes that came after the release: nested fields, pieces, groups, requests and DEFINITION.
import { describe, expect, test } from "vitest";
import { checkAgainst, read, summary } from "./shapes/reading.ts";
import { playShapes } from "./shapes/script.ts";
import { readRecording, readValues } from "./stage/recording.ts";
import { withoutFormats } from "./stage/released-handshake.ts";

const FORMS = [
  "DEFINITION and close 4011",
  "add of a missing key",
  "add of a present key",
  "change of a present key",
  "changed $room in pieces",
  "changed scroll in pieces",
  "delete of a missing key",
  "delete of a present key",
  "despawn",
  "edit in an item",
  "edit of a member",
  "long splice",
  "loss of a field",
  "new item",
  "piece out of order",
  "resume amid pieces",
  "short splice",
  "skipped splice",
  "struct without edits",
  "whole $room in pieces",
  "whole scroll in pieces",
];

const NESTED_INPUT = "nested field of an input";
/** `motion.test.ts` lists the forms of `v2`, but for one that its game cannot have. */
const ownOf = (forms) => [...forms].filter((it) => [...FORMS, NESTED_INPUT].includes(it)).sort();

describe.for([
  { format: "v1", recording: "shapes", rewrite: withoutFormats, agreed: {}, more: [] },
  { format: "v2", recording: "shapes-second", agreed: { formats: ["v2"] }, more: [NESTED_INPUT] },
])("in $format", ({ recording, rewrite, agreed, more }) => {
  const expectedForms = [...FORMS, ...more].sort();

  test("the decoder arrives at the values of today's server, under loss too", async () => {
    const met = new Set();
    for (let seed = 1; seed <= Number(process.env.RASK_SEEDS ?? 2); seed++) {
      const played = await playShapes(seed, 48, rewrite);
      try {
        const { clients, forms } = read(played.connections);
        checkAgainst(played, clients);
        for (const form of forms) met.add(form);
        expect(clients.map(({ capabilities }) => capabilities)).toEqual([
          ...Array(3).fill({ ...agreed, "long-events": true }),
          { ...agreed, "long-events": true, "first-request": 10 },
        ]);
      } catch (error) {
        throw Object.assign(error, { message: `Seed ${seed}: ${error.message}` });
      }
    }
    expect(ownOf(met)).toEqual(expectedForms);
  });

  test("the decoder reads the recording of the same game to its values", () => {
    const { clients, forms } = read(readRecording(recording));

    expect(summary(clients)).toEqual(readValues(recording));
    expect(ownOf(forms)).toEqual(expectedForms);
  });
});
