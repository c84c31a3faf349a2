export type TestErrorCode = "TIMED_OUT" | "INVALID_ARGUMENT";

/** The harness's own complaint. An exception of game code is thrown as it is. */
export class TestError extends Error {
  override readonly name: string = "TestError";
  readonly code: TestErrorCode;

  constructor(code: TestErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
