import type { CloseCause } from "./close-codes.ts";

export type RaskErrorCode =
  | CloseCause
  | "CLOSED"
  | "MESSAGE_TOO_LARGE"
  | "CONNECTION_LOST"
  | "UNREACHABLE"
  | "BAD_OPTION"
  | "BAD_CALL"
  | "LISTEN_FAILED"
  | "UNKNOWN_RESOURCE"
  | "RESOURCE_NOT_LOADED"
  | "RESOURCE_UNREADABLE"
  | "RESOURCE_TOO_LARGE"
  | "RESOURCE_DAMAGED"
  | "LISTENER_FAILED";

/** Why a connection ended or a call failed. Tell them apart by `code`. */
export class RaskError extends Error {
  override readonly name: string = "RaskError";
  readonly code: RaskErrorCode;

  constructor(code: RaskErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** Gives any exception a code. One that is a `RaskError` already keeps its own. */
export function asRaskError(cause: unknown, code: RaskErrorCode): RaskError {
  const error = cause as Partial<Error> | undefined;
  if (error?.name === "RaskError") return cause as RaskError;
  return new RaskError(code, String(error?.message ?? cause), { cause });
}
