/** A cause's close code is 4000 plus its index, so new ones go at the end. */
export const CLOSE_CAUSES = [
  "SHUTDOWN",
  "BAD_MESSAGE",
  "RATE_LIMITED",
  "BACKLOG_FULL",
  "HANDSHAKE_TIMEOUT",
  "TIMEOUT",
  "SERVER_FULL",
  "TOO_MANY_HANDSHAKES",
  "UNAUTHORIZED",
  "ORIGIN_REFUSED",
  "UNSUPPORTED_PROTOCOL",
  "GAME_MISMATCH",
  "BAD_ROOM_NAME",
  "ROOM_FULL",
  "ROOM_LOCKED",
  "ROOM_CLOSED",
  "KICKED",
  "SEAT_GONE",
  "REPLACED",
  "WRONG_SERVER",
  "DIRECTORY_UNAVAILABLE",
  "NO_MATCH",
  "SERVER_ERROR",
  "CLIENT_ERROR",
  "REFUSED",
  "ROOM_NOT_FOUND",
  "UNKNOWN_KIND",
  "BAD_TICKET",
  "BAD_SAVE",
  "STORE_UNAVAILABLE",
] as const;

export type CloseCause = (typeof CLOSE_CAUSES)[number];

export type RaskErrorCode =
  | CloseCause
  | "CLOSED"
  | "MESSAGE_TOO_LARGE"
  | "CONNECTION_LOST"
  | "UNREACHABLE"
  | "BAD_OPTION"
  | "BAD_CALL"
  | "LISTEN_FAILED"
  | "SHUTDOWN_TIMEOUT"
  | "UNKNOWN_RESOURCE"
  | "RESOURCE_NOT_LOADED"
  | "RESOURCE_UNREADABLE"
  | "RESOURCE_TOO_LARGE"
  | "RESOURCE_DAMAGED"
  | "LISTENER_FAILED"
  | "ROOM_EXISTS"
  | "ABORTED"
  | "NO_HANDLER"
  | "OUTCOME_UNKNOWN"
  | "TOO_MANY_REQUESTS";

/** Why a connection ended or a call failed. Tell them apart by `code`. */
export class RaskError extends Error {
  override readonly name: string = "RaskError";
  readonly code: RaskErrorCode;
  /** With the code `REFUSED`: the reason that the game gave. */
  declare readonly reason?: string;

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
