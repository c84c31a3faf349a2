// The second state format, in a game that needs every form of it.
import { expect, test } from "vitest";
import { checkMotion, readMotion } from "./motion/reading.ts";
import { playMotion, STORIES } from "./motion/script.ts";
import { summary } from "./shapes/reading.ts";
import { readRecording, readValues } from "./stage/recording.ts";

const FORMS = {
  heads: [
    "first head",
    "later head without an anchor",
    "usual head on the last packet",
    "usual head on an older packet",
    "full head on the last packet",
    "full head on an older packet",
    "run of packets",
    "wide index",
    "silent frames",
    "frame in several packets",
    "frame of several ticks",
  ],
  groups: [
    "usual group",
    "usual group of an older frame",
    "next id, usual",
    "next id, not usual",
    "skipped ids",
    "ids far apart",
  ],
  baselines: [
    "missing baseline",
    "base that is not the newest version",
    "prediction from pieces",
    "prediction over a resume",
  ],
  entries: [
    "usual entry",
    "entry without others",
    "entry with others",
    "entry that holds",
    "predicted $room",
    "predicted $player",
    "value in a predicted entry",
    "change in a predicted entry",
    "moving struct",
    "set struct",
    ...["public", "private", "groupOnly"].map((audience) => `${audience} tracks`),
    ...["tracks", "value", "change"].flatMap((kind) => [
      `${kind} under a shared moving bit`,
      `${kind} under a shared set bit`,
    ]),
  ],
  numbers: [
    "escape",
    "half a step up",
    "half a step down",
    "float32 across zero",
    ...["uint", "int", "fixed", "angle", "float32"].flatMap((kind) => [
      `track of ${kind}`,
      `${kind} round its end`,
      `${kind} that moved round its end`,
    ]),
  ],
  inputs: ["repeated input", "repeated field of an input", "new field of an input"],
};

const missingIn = (runs) =>
  Object.values(FORMS)
    .flat()
    .filter((form) => !runs.some(({ forms }) => forms.has(form)));

test("the decoder and today's client arrive at the values of today's server", async () => {
  const runs = [];
  for (let seed = 1; seed <= Number(process.env.RASK_SEEDS ?? 2); seed++) {
    for (const name of Object.keys(STORIES)) {
      try {
        const played = await playMotion(name, seed);
        runs.push(readMotion(played.connections));
        checkMotion(played, runs.at(-1).clients);
      } catch (error) {
        throw Object.assign(error, { message: `${name}, seed ${seed}: ${error.message}` });
      }
    }
  }
  expect(missingIn(runs)).toEqual([]);
});

test("the decoder reads the recordings of the same game to their values", () => {
  const names = Object.keys(STORIES);
  const runs = names.map((name) => readMotion(readRecording(name)));

  expect(runs.map(({ clients }) => summary(clients))).toEqual(names.map(readValues));
  expect(missingIn(runs)).toEqual([]);
});
