import { RaskError } from "@rask/connection";
import { errorOfClose } from "@rask/connection/internal-server";
import type { Limits } from "../limits.ts";

/** What a client's close can mean. Any other cause is the server's to give, and could be forged. */
const CLIENT_CAUSES: readonly string[] = [
  "CONNECTION_LOST",
  "TIMEOUT",
  "BAD_MESSAGE",
  "CLIENT_ERROR",
];

export function closeError(closeCode: number, reason: string): RaskError {
  const error = errorOfClose(closeCode, reason);
  return CLIENT_CAUSES.includes(error.code) ? error : new RaskError("CLOSED", error.message);
}

export function notBinary(): RaskError {
  return new RaskError("BAD_MESSAGE", "Messages must be binary, not text.");
}

export function tooLarge({ maxMessageBytes }: Limits): RaskError {
  return new RaskError(
    "MESSAGE_TOO_LARGE",
    `A message is over maxMessageBytes (${maxMessageBytes}).`,
  );
}

export function frameError(isTooLarge: boolean, limits: Limits): RaskError {
  return isTooLarge
    ? tooLarge(limits)
    : new RaskError("BAD_MESSAGE", "A WebSocket frame is malformed.");
}
