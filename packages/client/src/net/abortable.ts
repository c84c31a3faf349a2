import { RaskError } from "@rask/connection";
import type { SocketObserver } from "./handshake.ts";
import type { Socket } from "./socket.ts";

export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal && !signal.addEventListener) {
    throw new RaskError("BAD_OPTION", "signal must be an AbortSignal.");
  }
}

/**
 * Lets `signal` stop an attempt to reach a server. `take` gets the answer in the same step in which
 * this stops listening, so that no abort falls between the two.
 */
export async function abortable<Answer, Result>(
  signal: AbortSignal | undefined,
  attempt: (observe: SocketObserver) => Promise<Answer>,
  take: (answer: Answer) => Result,
): Promise<Result> {
  const aborted = (): RaskError =>
    new RaskError("ABORTED", "The call was aborted.", { cause: signal!.reason });
  let socket: Socket | undefined;
  const closeIfAborted = (): void => void (signal?.aborted && socket?.close(aborted()));
  checkSignal(signal);
  // React's strict mode aborts in the same turn as it calls. That must not take a seat.
  if (signal) await Promise.resolve();
  if (signal?.aborted) throw aborted();

  signal?.addEventListener("abort", closeIfAborted);
  try {
    const answer = await attempt((opened) => {
      socket = opened;
      closeIfAborted();
    });
    if (signal?.aborted) throw aborted();
    return take(answer);
  } finally {
    signal?.removeEventListener("abort", closeIfAborted);
  }
}
