export type LossDetectorErrorCode =
  | "INVALID_OPTION"
  | "INVALID_PEER"
  | "INVALID_SEQUENCE"
  | "INVALID_TIME"
  | "SHORT_HEADER"
  | "UNKNOWN_PEER"
  | "WINDOW_FULL";

export class LossDetectorError extends Error {
  override readonly name = "LossDetectorError";
  declare readonly code: LossDetectorErrorCode;

  constructor(code: LossDetectorErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function checkInteger(
  name: string,
  value: number,
  min: number,
  max: number,
  code: LossDetectorErrorCode = "INVALID_OPTION",
): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new LossDetectorError(code, `${name} must be an integer from ${min} to ${max}: ${value}`);
}

export function checkFunction(name: string, value: unknown): void {
  if (typeof value !== "function") {
    throw new LossDetectorError("INVALID_OPTION", `${name} must be a function`);
  }
}
