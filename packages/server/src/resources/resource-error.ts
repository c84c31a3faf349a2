import { escapeControls, type FormatError, type FormatErrorCode } from "@rask/resource-formats";

export type ResourceErrorCode =
  | FormatErrorCode
  | "BAD_RESOURCES"
  | "FOLDER_NOT_FOUND"
  | "FOLDER_TOO_LARGE"
  | "FILE_NOT_FOUND"
  | "UNREADABLE"
  | "OUTSIDE_FOLDER"
  | "INVALID_NAME"
  | "NAME_COLLISION"
  | "ID_COLLISION"
  | "INVALID_SETTINGS"
  | "MISSING_ATLAS"
  | "AMBIGUOUS_ATLAS"
  | "MISSING_PAGE"
  | "MISSING_CHARACTER"
  | "RESOURCE_IN_USE"
  | "WATCH_FAILED"
  | "NO_THREAD";

/** One refused file. Its texts are safe to print. */
export interface ResourceProblem {
  readonly file: string;
  readonly code: ResourceErrorCode;
  /** The cause and the way out. */
  readonly message: string;
  /** With `WRONG_FORMAT`: what the file is instead, if that is a picture or sound for browsers. */
  readonly mediaType?: string;
}

export class ResourceError extends Error {
  override readonly name = "ResourceError";
  readonly code: ResourceErrorCode;
  readonly problems: readonly ResourceProblem[];

  constructor(code: ResourceErrorCode, message: string, problems: readonly ResourceProblem[]) {
    super(message);
    this.code = code;
    this.problems = problems;
  }
}

export function refusal(
  file: string,
  code: ResourceErrorCode,
  message: string,
  mediaType?: string,
): ResourceError {
  const problem = {
    file: escapeControls(file),
    code,
    message: escapeControls(message),
    ...(mediaType && { mediaType }),
  };
  return new ResourceError(code, describe(problem), [problem]);
}

export function badResources(folder: string, errors: readonly ResourceError[]): ResourceError {
  const problems = errors.flatMap((error) => error.problems);
  const count = problems.length === 1 ? "a problem" : `${problems.length} problems`;
  const title = `The resource folder ${escapeControls(folder)} has ${count}:`;
  return new ResourceError(
    "BAD_RESOURCES",
    [title, ...problems.map(describe)].join("\n  "),
    problems,
  );
}

/** Runs a reader, and puts the file's name on its refusal. */
export function checking<Result>(file: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    const { name, code, message, mediaType } = error as FormatError;
    throw name === "FormatError" ? refusal(file, code, message, mediaType) : error;
  }
}

/** Lets a fault in our own code through, where a refusal would be collected. */
export function asRefusal(error: unknown): ResourceError {
  if (error instanceof ResourceError) return error;
  throw error;
}

function describe({ file, message }: ResourceProblem): string {
  return `${file}: ${message}`;
}
