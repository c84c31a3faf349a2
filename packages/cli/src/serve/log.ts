import type { Logger } from "@rask/server";
import pino from "pino";
import { codeOf } from "../command-error.ts";

/** JSON lines on stderr, so that stdout holds only what the command prints for people. */
export function createLogger(level: string): Logger {
  return pino({ level, serializers: { err: describeError } }, process.stderr);
}

/** An error's other fields stay out: a Redis or HTTP client puts whole requests there. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.name, code: codeOf(error), message: error.message, stack: error.stack };
}
