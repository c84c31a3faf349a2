// The bytes that came after the release: nested fields, pieces, groups, requests and DEFINITION.
import { expect, test } from "vitest";
import { checkAgainst, read, summary } from "./shapes/reading.ts";
import { playShapes } from "./shapes/script.ts";
import { readRecording, readValues } from "./stage/recording.ts";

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

test("the decoder arrives at the values of today's server, under loss too", async () => {
  const met = new Set();
  for (let seed = 1; seed <= Number(process.env.RASK_SEEDS ?? 2); seed++) {
    const played = await playShapes(seed, 48);
    try {
      const { clients, forms } = read(played.connections);
      checkAgainst(played, clients);
      for (const form of forms) met.add(form);
      expect(clients.map(({ capabilities }) => capabilities)).toEqual([
        ...Array(3).fill({ "long-events": true }),
        { "long-events": true, "first-request": 10 },
      ]);
    } catch (error) {
      throw Object.assign(error, { message: `Seed ${seed}: ${error.message}` });
    }
  }
  expect([...met].sort()).toEqual(FORMS);
});

test("the decoder reads the recording of the same game to its values", () => {
  const { clients, forms } = read(readRecording("shapes"));

  expect(summary(clients)).toEqual(readValues("shapes"));
  expect([...forms].sort()).toEqual(FORMS);
});
