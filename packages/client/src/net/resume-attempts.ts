import { RaskError } from "@rask/connection";
import { SAVED, TO_RESUME, WELCOME } from "@rask/connection/internal-client";
import type { Schema } from "@rask/replication/internal-client";
import { adapt } from "./adapt.ts";
import { backoffMs, isPassing } from "./backoff.ts";
import { type Greeter, handshake, type Hello } from "./handshake.ts";
import type { Settings, Welcome } from "./settings.ts";
import type { Socket } from "./socket.ts";

export interface Resume {
  /** Where the room is thought to be. */
  readonly url: string;
  /** Its server has just said so. */
  readonly isMoved: boolean;
  /** Numbers each attempt, so that the server can ignore one that a later one has overtaken. */
  nextAttempt(): Hello;
  resumed(socket: Socket, welcome: Welcome, schema: Schema): void;
  failed(error: RaskError): void;
}

/** All who wait for a restart should be back soon after it, so their delay stops doubling early. */
const MAX_DOUBLINGS_IF_SAVED = 2;

/** Tries to get the seat back for as long as the server keeps it. Returns a function that stops. */
export function attemptToResume(settings: Settings, resume: Resume): (reason: RaskError) => void {
  const { clock, address, ownSchema } = settings;
  const { room, secret, resumeMs, capabilities } = settings.welcome;
  const hello = { ...settings.hello, purpose: TO_RESUME, room, secret };
  const deadline = clock.now() + resumeMs;
  const isSaved = capabilities.has(SAVED.name);
  const mayPass = (cause: RaskError): boolean =>
    isPassing(cause) || (isSaved && /SHUTDOWN|SERVER_ERROR/.test(cause.code));
  let stopped: RaskError | undefined;
  let cancel: (reason: RaskError) => void;

  const observe = (socket: Socket): void => {
    cancel = (reason) => socket.close(reason);
    if (stopped) cancel(stopped);
  };
  const attempt = (count: number): void => {
    const numbered = { ...hello, ...resume.nextAttempt() };
    let { schema } = settings;
    const greet: Greeter = (definition) => {
      if (definition) schema = adapt(ownSchema, definition);
      return { ...numbered, fingerprint: schema.fingerprint };
    };
    // If the room's server is dead, only another can restore the game or say that it is gone.
    handshake(settings, count % 2 ? address : resume.url, greet, WELCOME, observe).then(
      (answer) => stopped || resume.resumed(...answer, schema),
      (cause: RaskError) => {
        if (stopped) return;
        if (!mayPass(cause)) return resume.failed(cause);
        if (clock.now() < deadline) return wait(count + 1);
        const message = "The server was out of reach for too long.";
        resume.failed(new RaskError("SEAT_GONE", message, { cause }));
      },
    );
  };
  const wait = (count: number): void => {
    const doublings = isSaved ? Math.min(count, MAX_DOUBLINGS_IF_SAVED) : count;
    const delayMs = resume.isMoved && count === 0 ? 0 : backoffMs(clock, doublings);
    cancel = clock.schedule(Math.min(delayMs, Math.max(0, deadline - clock.now())), () =>
      attempt(count),
    );
  };
  wait(0);
  return (reason) => cancel((stopped = reason));
}
