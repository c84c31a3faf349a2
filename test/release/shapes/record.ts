// Pins today's bytes under a new name:
// pnpm tsx --tsconfig test/support/tsconfig.source.json test/release/shapes/record.ts NAME SEED
import { writeFileSync } from "node:fs";
import { writeRecording } from "../stage/recording.ts";
import { checkAgainst, read, summary } from "./reading.ts";
import { playShapes } from "./script.ts";

const BUSY_TICKS = 20;
const [name, seed] = process.argv.slice(2);
if (!/^[a-z-]+$/.test(name ?? "") || !/^\d+$/.test(seed)) {
  console.error("Give a new name for the recording, and a seed.");
  process.exit(2);
}

const played = await playShapes(Number(seed), BUSY_TICKS);
const { clients } = read(played.connections);
checkAgainst(played, clients);
// It fails if the name is taken, so that recording again cannot make a changed byte pass.
const file = new URL(`../recordings/${name}.values.txt`, import.meta.url);
writeFileSync(file, `${summary(clients).join("\n")}\n`, { flag: "wx" });
writeRecording(name, played.connections);
