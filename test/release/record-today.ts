// Pins today's bytes under a new name:
// pnpm tsx --tsconfig test/support/tsconfig.source.json test/release/record-today.ts SCRIPT NAME SEED
import { writeFileSync } from "node:fs";
import { checkMotion, readMotion } from "./motion/reading.ts";
import { playMotion, STORIES } from "./motion/script.ts";
import { checkAgainst, read, summary } from "./shapes/reading.ts";
import { playShapes } from "./shapes/script.ts";
import { writeRecording } from "./stage/recording.ts";

const BUSY_TICKS = 20;
const SCRIPTS = ["shapes", ...Object.keys(STORIES)];
const [script, name, seed] = process.argv.slice(2);
if (!SCRIPTS.includes(script) || !/^[a-z-]+$/.test(name ?? "") || !/^\d+$/.test(seed)) {
  console.error(`Give one of ${SCRIPTS.join(", ")}, a new name for the recording, and a seed.`);
  process.exit(2);
}

const isShapes = script === "shapes";
const played = await (isShapes ? playShapes(+seed, BUSY_TICKS) : playMotion(script, +seed));
const { clients } = (isShapes ? read : readMotion)(played.connections);
(isShapes ? checkAgainst : checkMotion)(played, clients);
// It fails if the name is taken, so that recording again cannot make a changed byte pass.
const file = new URL(`recordings/${name}.values.txt`, import.meta.url);
writeFileSync(file, `${summary(clients).join("\n")}\n`, { flag: "wx" });
writeRecording(name, played.connections);
