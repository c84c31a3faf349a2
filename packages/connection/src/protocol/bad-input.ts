// Tells a peer's bad bytes from this end's own faults. Only a `RaskError` blames the peer.
import { RaskError } from "./rask-error.ts";

type Thrown = Partial<Error & { code: unknown }> | undefined;

/** Told by code, since the reader may come from another copy of its package. */
const READING_CODES: readonly unknown[] = [
  "BAD_MESSAGE",
  "BAD_VALUE",
  "TRUNCATED",
  "TRAILING_BYTES",
  "UNKNOWN_OPCODE",
  "OUT_OF_RANGE",
  "INVALID_STRING",
];

export function isBadInput(error: unknown): boolean {
  return READING_CODES.includes((error as Thrown)?.code);
}

/** What to throw for an exception of code that only reads. Writing can fail with the same codes. */
export function blameInput(cause: unknown): unknown {
  if (!isBadInput(cause) || (cause as Error).name === "RaskError") return cause;
  return new RaskError("BAD_MESSAGE", (cause as Error).message, { cause });
}

/**
 * What to throw for an exception of a codec or a detector that was given a peer's bytes. It may
 * refuse them with any error of its own, whose text is not for the peer. One that the runtime
 * raised shows a fault in the part.
 */
export function blameInputOfPart(cause: unknown, part: string): unknown {
  const { name, code } = (cause as Thrown) ?? {};
  if (isBadInput(cause) || name === "RaskError") return blameInput(cause);
  if (!code && (name === "TypeError" || name === "ReferenceError")) return cause;
  return new RaskError("BAD_MESSAGE", `The ${part} refused the message.`, { cause });
}
