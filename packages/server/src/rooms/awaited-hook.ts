import { type Clock, RaskError } from "@rask/connection";
import { startTimeout } from "../timeout.ts";
import { errorOf, isRefusal } from "./refusal.ts";

export interface HookParts {
  readonly clock: Clock;
  readonly handshakeMs: number;
  readonly report: (error: unknown) => void;
}

export type Outcome = { readonly value: unknown } | { readonly error: RaskError };

/**
 * Runs game code that joins wait for, and calls `done` once, never in the same turn. An `error` is
 * fit for clients: a fault is reported, and they learn nothing of it. Returns a function that gives up.
 */
export function runHook(
  { clock, handshakeMs, report }: HookParts,
  name: string,
  hook: () => unknown,
  done: (outcome: Outcome) => void,
): () => void {
  let isOver = false;
  const giveUp = (): void => {
    isOver = true;
    cancelTimeout();
  };
  const end = (outcome: Outcome): void => {
    if (isOver) return;
    giveUp();
    done(outcome);
  };
  const fail = (error: unknown): void => {
    if (isRefusal(error)) return end({ error: errorOf(error) });
    report(error);
    end({ error: new RaskError("SERVER_ERROR", `${name} has failed.`, { cause: error }) });
  };
  const cancelTimeout = startTimeout(clock, handshakeMs, () => {
    const message = `${name} did not end within handshakeMs (${handshakeMs}).`;
    const error = new RaskError("HANDSHAKE_TIMEOUT", message);
    report(error);
    end({ error });
  });
  Promise.resolve()
    .then(() => isOver || hook())
    .then((value) => (isRefusal(value) ? fail(value) : end({ value })), fail)
    .catch(report);
  return giveUp;
}
