import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { refusal, type ResourceProblem } from "../resource-error.ts";
import { type CheckCall, runCheck } from "./checks.ts";

export interface CheckReply {
  readonly result?: unknown;
  readonly problem?: ResourceProblem;
}

const WORKER_FILE = "./rask-resource-worker.js";

/** Runs checks, one at a time, on a thread that it starts for the first of them. */
export class CheckThread {
  /** Why the checks have fallen back to this thread, as they must in a bundle without the worker. */
  failure: Error | undefined;
  #worker: Worker | undefined;

  async run(call: CheckCall): Promise<unknown> {
    const reply = this.failure ? undefined : await this.#ask(call);
    if (!reply) return runCheck(call);
    const { problem, result } = reply;
    if (problem) throw refusal(problem.file, problem.code, problem.message, problem.mediaType);
    return result;
  }

  async stop(): Promise<void> {
    await this.#worker?.terminate();
  }

  async #ask(call: CheckCall): Promise<CheckReply | undefined> {
    try {
      // The program's own flags, such as --input-type, may not suit a worker.
      this.#worker ??= new Worker(createRequire(import.meta.url).resolve(WORKER_FILE), {
        execArgv: [],
      });
      this.#worker.postMessage(call);
      return ((await once(this.#worker, "message")) as [CheckReply])[0];
    } catch (error) {
      this.failure = error as Error;
      return undefined;
    }
  }
}
