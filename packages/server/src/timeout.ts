import type { Clock } from "@rask/connection";

const STEPS = 4;

/**
 * Like `clock.schedule`, but a stall of this process cannot use the time up. Node runs a due timer
 * before it reads its sockets, so the time is counted in steps, between which they are read.
 */
export function startTimeout(clock: Clock, timeoutMs: number, expired: () => void): () => void {
  let steps = 0;
  const step = (): void => {
    if (++steps === STEPS) expired();
    else cancel = clock.schedule(timeoutMs / STEPS, step);
  };
  let cancel = clock.schedule(timeoutMs / STEPS, step);
  return () => cancel();
}

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.schedule(delayMs, resolve));
}
