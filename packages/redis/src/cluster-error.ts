export type ClusterErrorCode =
  | "INVALID_OPTION"
  | "REDIS_UNAVAILABLE"
  | "REDIS_DENIED"
  | "DIRECTORY_RECOVERING"
  | "DIRECTORY_CLOSED"
  | "NO_SERVER"
  | "NO_ANSWER"
  | "SERVER_REPLACED";

/** Tell errors apart by `code`. None has a `cause`, since a Redis client's can hold the password. */
export class ClusterError extends Error {
  override readonly name = "ClusterError";
  readonly code: ClusterErrorCode;

  constructor(code: ClusterErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function notOpen(): ClusterError {
  return new ClusterError("DIRECTORY_CLOSED", "The room directory is not open.");
}
