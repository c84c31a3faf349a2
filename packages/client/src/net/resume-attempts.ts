import { RaskError } from "@rask/connection";
import { TO_RESUME, WELCOME } from "@rask/connection/internal-client";
import { backoffMs, isPassing } from "./backoff.ts";
import { handshake, type Hello } from "./handshake.ts";
import type { Settings, Welcome } from "./settings.ts";
import type { Socket } from "./socket.ts";

/** Tries to get the seat back for as long as the server keeps it. Returns a function that stops. */
export function attemptToResume(
  settings: Settings,
  lastUrl: string,
  /** Numbers each attempt, so that the server can ignore one that a later one has overtaken. */
  nextAttempt: () => Hello,
  resumed: (socket: Socket, welcome: Welcome) => void,
  failed: (error: RaskError) => void,
): (reason: RaskError) => void {
  const { clock, address } = settings;
  const { room, secret, resumeMs } = settings.welcome;
  const hello = { ...settings.hello, purpose: TO_RESUME, room, secret };
  const deadline = clock.now() + resumeMs;
  let stopped: RaskError | undefined;
  let cancel: (reason: RaskError) => void;

  const attempt = (count: number): void => {
    const delayMs = backoffMs(clock, count);
    cancel = clock.schedule(Math.min(delayMs, Math.max(0, deadline - clock.now())), () => {
      const observe = (socket: Socket): void => {
        cancel = (reason) => socket.close(reason);
        if (stopped) cancel(stopped);
      };
      // If the room's server is dead, only another can say that the game is gone.
      const numbered = { ...hello, ...nextAttempt() };
      handshake(settings, count % 2 ? address : lastUrl, () => numbered, WELCOME, observe).then(
        (answer) => stopped || resumed(...answer),
        (cause: RaskError) => {
          if (stopped) return;
          if (!isPassing(cause)) return failed(cause);
          if (clock.now() < deadline) return attempt(count + 1);
          failed(
            new RaskError("SEAT_GONE", "The server was out of reach for too long.", { cause }),
          );
        },
      );
    });
  };
  attempt(0);
  return (reason) => cancel((stopped = reason));
}
