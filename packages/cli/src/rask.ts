#!/usr/bin/env node
import { describeFailure } from "./command-error.ts";
import { exitWhenWritten, outliveReaders, printError } from "./output.ts";
import { createProgram } from "./program.ts";

/** How long the last output waits for its reader. */
const FLUSH_MS = 1000;

// `NAME=` is how a compose file or a unit leaves a variable unset.
for (const name of ["RASK_REDIS_URL", "RASK_TOKEN", "RASK_JWT_SECRET"]) {
  if (!process.env[name]?.trim()) Reflect.deleteProperty(process.env, name);
}

outliveReaders();
try {
  await createProgram().parseAsync();
} catch (error) {
  printError(describeFailure(error));
  process.exitCode = 1;
}

// A command that handles signals cannot be ended by one, so it must not wait for a reader for ever.
if (process.listenerCount("SIGTERM") > 0) setTimeout(() => process.exit(), FLUSH_MS);

await exitWhenWritten();
