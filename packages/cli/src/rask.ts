#!/usr/bin/env node
import { describeFailure } from "./command-error.ts";
import { createProgram } from "./program.ts";

/** How long the last output waits for its reader. */
const FLUSH_MS = 1000;

// `NAME=` is how a compose file or a unit leaves a variable unset.
for (const name of ["RASK_REDIS_URL", "RASK_TOKEN", "RASK_JWT_SECRET"]) {
  if (!process.env[name]?.trim()) Reflect.deleteProperty(process.env, name);
}

// A reader that has gone, as in `rask serve | head -1`, must not end a game.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.stderr.write(`error: ${describeFailure(error)}\n`);
  process.exitCode = 1;
}

// A command that handles signals cannot be ended by one, so it must not wait for a reader for ever.
if (process.listenerCount("SIGTERM") > 0) setTimeout(() => process.exit(), FLUSH_MS);

// A game's module may hold timers or sockets of its own, so the process is ended once all is written.
for (const stream of [process.stdout, process.stderr]) {
  await new Promise((resolve) => stream.write("", resolve));
}
process.exit();
