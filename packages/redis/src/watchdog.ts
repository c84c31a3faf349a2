const STEPS = 4;

/**
 * A timeout that a stall of this process cannot use up. Node runs a due timer before it reads its
 * sockets, so the time is counted in steps, between which they are read.
 */
export class Watchdog {
  readonly #expired: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(expired: () => void) {
    this.#expired = expired;
  }

  start(timeoutMs: number): void {
    this.stop();
    let steps = 0;
    this.#timer = setInterval(
      () => {
        if (++steps < STEPS) return;
        this.stop();
        this.#expired();
      },
      Math.ceil(timeoutMs / STEPS),
    );
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
