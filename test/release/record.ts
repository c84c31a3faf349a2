// Records sessions from the release's code: pnpm tsx test/release/record.ts NAME...
import { SESSIONS } from "./sessions/index.ts";
import { play } from "./stage/play.ts";
import { writeRecording } from "./stage/recording.ts";
import { importRelease } from "./versions/bundle.ts";
import { RECORDED } from "./versions/releases.ts";

const names = process.argv.slice(2);
if (names.length === 0 || names.some((name) => !Object.hasOwn(SESSIONS, name))) {
  console.error(`Name one or more of these sessions: ${Object.keys(SESSIONS).join(" ")}`);
  process.exit(2);
}

const release = await importRelease(RECORDED.commit);
for (const name of names) writeRecording(name, await play(SESSIONS[name], release));
