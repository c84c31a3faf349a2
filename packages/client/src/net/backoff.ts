import type { Clock, RaskError } from "@rask/connection";

const FIRST_DELAY_MS = 200;
const MAX_DELAY_MS = 4000;

/** How long to wait before the next attempt, after this many that have failed. */
export function backoffMs(clock: Clock, failures: number): number {
  // The jitter keeps the clients of one fault from all coming back at the same moment.
  const jitter = 0.25 + 0.75 * (clock.random?.() ?? Math.random());
  return Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** failures) * jitter;
}

/** Whether a failure says nothing about what was asked, so that asking again may succeed. */
export function isPassing({ code }: RaskError): boolean {
  return /UNREACHABLE|CONNECTION_LOST|TIMEOUT|UNAVAILABLE|SERVER_FULL|HANDSHAKES/.test(code);
}
