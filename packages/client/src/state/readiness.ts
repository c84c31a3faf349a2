import type { RaskError } from "@rask/connection";

/** Whether the first whole state is here. The first outcome holds. */
export class Readiness {
  readonly promise: Promise<void>;
  reached!: () => void;
  missed!: (reason: RaskError) => void;

  constructor() {
    this.promise = new Promise((resolve, reject) => {
      this.reached = resolve;
      this.missed = reject;
    });
    // Most games never ask.
    this.promise.catch(() => {});
  }
}
