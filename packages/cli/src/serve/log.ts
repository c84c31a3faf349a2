import type { Writable } from "node:stream";
import type { Logger } from "@rask/server";
import pino from "pino";
import { codeOf } from "../command-error.ts";

/** What may wait in memory for a reader that has stopped. */
const MAX_UNREAD_BYTES = 4 * 1024 * 1024;

/** JSON lines on stderr, so that stdout holds only what the command prints for people. */
export function createLogger(level: string, stream: Writable = process.stderr): Logger {
  let dropped = 0;
  const write = (line: string): void => {
    if (stream.writableLength < MAX_UNREAD_BYTES) stream.write(line);
    else dropped++;
  };
  const logger = pino({ level, serializers: { err: describeError } }, { write });
  stream.on("drain", () => {
    if (dropped > 0)
      logger.error({ lines: dropped }, "Nobody read the log, so lines were dropped.");
    dropped = 0;
  });
  return logger;
}

/** An error's other fields stay out: a Redis or HTTP client puts whole requests there. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.name, code: codeOf(error), message: error.message, stack: error.stack };
}
