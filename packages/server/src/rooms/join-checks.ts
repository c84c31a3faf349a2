import { RaskError } from "@rask/connection";
import { type HookParts, runHook } from "./awaited-hook.ts";
import { isRefusal, Refusal } from "./refusal.ts";
import type { JoinRequest } from "./room.ts";

type Check = (request: JoinRequest) => unknown;

/** A room's `checkJoin` hooks. They run one after another, and the first to refuse decides. */
export class JoinChecks {
  readonly #parts: HookParts;
  readonly #checks: Set<{ readonly check: Check }> = new Set();

  constructor(parts: HookParts) {
    this.#parts = parts;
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
    const runAll = async (): Promise<void> => {
      for (const { check } of [...this.#checks]) {
        const verdict = await check(request);
        if (isRefusal(verdict)) throw verdict;
        if (verdict === false) throw new Refusal("REFUSED", "The room did not admit this client.");
      }
    };
    return runHook(this.#parts, "checkJoin", runAll, (outcome) =>
      done("error" in outcome ? outcome.error : undefined),
    );
  }
}
