#!/usr/bin/env node
import { describeFailure } from "./command-error.ts";
import { createProgram } from "./program.ts";

// A reader that has gone, as in `rask serve | head -1`, must not end a game.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.stderr.write(`error: ${describeFailure(error)}\n`);
  process.exitCode = 1;
}

// A game's module may hold timers or sockets of its own, so the process is ended once all is written.
for (const stream of [process.stdout, process.stderr]) {
  await new Promise((resolve) => stream.write("", resolve));
}
process.exit();
