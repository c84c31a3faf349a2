export type NetsimErrorCode = "CLOCK_BUSY" | "INVALID_OPTION" | "TIMER_LOOP";

export class NetsimError extends Error {
  override readonly name = "NetsimError";
  readonly code: NetsimErrorCode;

  constructor(code: NetsimErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function checkRange(name: string, value: unknown, min: number, max: number): void {
  if (typeof value === "number" && value >= min && value <= max) return;
  const range = max >= Number.MAX_VALUE ? `of at least ${min}` : `from ${min} to ${max}`;
  const kind = max === Number.MAX_VALUE ? "a finite number" : "a number";
  throw new NetsimError("INVALID_OPTION", `${name} must be ${kind} ${range}: ${String(value)}`);
}
