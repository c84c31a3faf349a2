import { CLOSE_CAUSES, type CloseCause, RaskError, type RaskErrorCode } from "./rask-error.ts";

export function closeCodeOf(code: RaskErrorCode): number {
  if (code === "CLOSED") return 1000;
  if (code === "MESSAGE_TOO_LARGE") return 1009;
  const index = CLOSE_CAUSES.indexOf(code as CloseCause);
  return index < 0 ? closeCodeOf("TIMEOUT") : 4000 + index;
}

/** A close frame has room for 123 bytes of UTF-8. */
export function closeReasonOf(message: string): string {
  let reason = "";
  let bytes = 0;
  for (const character of message) {
    bytes += character.length > 1 ? 4 : character > "\u07ff" ? 3 : character > "\x7f" ? 2 : 1;
    if (bytes > 123) break;
    reason += character;
  }
  return reason;
}

export function errorOfClose(closeCode: number, reason: string): RaskError {
  let code: RaskErrorCode | undefined = CLOSE_CAUSES[closeCode - 4000];
  if (closeCode === 1009) code = "MESSAGE_TOO_LARGE";
  // A code from a later version is final too, so that nobody reconnects against a refusal.
  if (closeCode === 1000 || closeCode >= 3000) code ??= "CLOSED";
  if ([1002, 1003, 1007, 1008].includes(closeCode)) code = "BAD_MESSAGE";
  return new RaskError(code ?? "CONNECTION_LOST", reason || `The socket closed (${closeCode}).`);
}

/** Whether the network ended the connection, and not a decision. The seat is then kept. */
export function isResumable({ code }: RaskError): boolean {
  return code === "CONNECTION_LOST" || code === "TIMEOUT";
}
