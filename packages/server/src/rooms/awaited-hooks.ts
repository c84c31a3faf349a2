import { type Clock, RaskError } from "@rask/connection";
import { startTimeout } from "../timeout.ts";
import { errorOf, isRefusal } from "./refusal.ts";

export interface HookCall {
  readonly name: "loadRoom" | "checkJoin";
  readonly hook: () => unknown;
  readonly report: (error: unknown) => void;
  /** Called once, never in the turn of `run`. The error is fit for clients, and tells of no fault. */
  readonly done: (error: RaskError | undefined, value?: unknown) => void;
}

/** Runs the game code that joins wait for, against the clock. */
export class AwaitedHooks {
  readonly #clock: Clock;
  readonly #handshakeMs: number;
  /** What gives each of them up. */
  readonly #running: Set<() => void> = new Set();

  constructor(clock: Clock, handshakeMs: number) {
    this.#clock = clock;
    this.#handshakeMs = handshakeMs;
  }

  /** Returns a function that gives up. */
  run({ name, hook, report, done }: HookCall): () => void {
    const giveUp = (): boolean => {
      cancelTimeout();
      return this.#running.delete(giveUp);
    };
    const end: HookCall["done"] = (error, value) => void (giveUp() && done(error, value));
    const fail = (error: unknown): void => {
      if (isRefusal(error)) return end(errorOf(error));
      report(error);
      end(new RaskError("SERVER_ERROR", `${name} has failed.`, { cause: error }));
    };
    const cancelTimeout = startTimeout(this.#clock, this.#handshakeMs, () => {
      const message = `${name} did not end within handshakeMs (${this.#handshakeMs}).`;
      const error = new RaskError("HANDSHAKE_TIMEOUT", message);
      report(error);
      end(error);
    });
    this.#running.add(giveUp);
    Promise.resolve()
      .then(() => this.#running.has(giveUp) && hook())
      .then((value) => (isRefusal(value) ? fail(value) : end(undefined, value)), fail)
      .catch(report);
    return giveUp;
  }

  /** A check can outlive its client and its room. Its timer must not outlive the server. */
  close(): void {
    for (const giveUp of this.#running) giveUp();
  }
}
