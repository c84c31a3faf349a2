import { RaskError } from "@rask/connection";

/** Throw it to turn a request or a join down. The client's promise rejects with its `reason` and `message`. */
export class Refusal extends Error {
  override readonly name: string = "Refusal";
  readonly code: "REFUSED" = "REFUSED" as const;
  /** A word of the game's own, such as `NOT_YOUR_TURN`. */
  readonly reason: string;

  constructor(reason: string, message: string = reason) {
    if (typeof reason !== "string" || reason === "") {
      throw new RaskError("BAD_CALL", "A Refusal needs a reason, such as NOT_YOUR_TURN.");
    }
    super(message);
    this.reason = reason;
  }
}

/** Not by `instanceof`, since game code may have another copy of this package. */
export function isRefusal(error: unknown): error is Refusal {
  const { name, code } = (error ?? {}) as Partial<Refusal>;
  return name === "Refusal" && code === "REFUSED";
}

/** What a client is closed with. */
export function errorOf({ reason, message }: Refusal): RaskError {
  return Object.assign(new RaskError("REFUSED", String(message)), { reason: String(reason) });
}
