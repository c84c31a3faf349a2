import { RaskError } from "@rask/connection";
import type { AwaitedHooks } from "./awaited-hooks.ts";
import { isRefusal, Refusal } from "./refusal.ts";
import type { JoinRequest } from "./room.ts";

type Check = (request: JoinRequest) => unknown;

/** A room's `checkJoin` hooks. They run one after another, and the first to refuse decides. */
export class JoinChecks {
  readonly #hooks: AwaitedHooks;
  readonly #report: (error: unknown) => void;
  readonly #checks: Set<{ readonly check: Check }> = new Set();

  constructor(hooks: AwaitedHooks, report: (error: unknown) => void) {
    this.#hooks = hooks;
    this.#report = report;
  }

  get isEmpty(): boolean {
    return this.#checks.size === 0;
  }

  add(check: Check): () => void {
    if (typeof check !== "function") throw new RaskError("BAD_CALL", "checkJoin takes a function.");
    const entry = { check };
    this.#checks.add(entry);
    return () => void this.#checks.delete(entry);
  }

  /** Returns a function that gives up. */
  run(request: JoinRequest, done: (refusal: RaskError | undefined) => void): () => void {
    const hook = async (): Promise<void> => {
      for (const { check } of [...this.#checks]) {
        const verdict = await check(request);
        if (isRefusal(verdict)) throw verdict;
        if (verdict === false) throw new Refusal("REFUSED", "The room did not admit this client.");
      }
    };
    return this.#hooks.run({ name: "checkJoin", hook, report: this.#report, done });
  }
}
