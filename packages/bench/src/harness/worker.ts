import { type ChildProcess, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Answer } from "./calls.ts";

const CALL_TIMEOUT_MS = 300_000;

type Args<F> = F extends (...args: infer A) => unknown ? A : never;
type Result<F> = F extends (...args: never) => infer R ? Awaited<R> : never;

export interface Launch {
  /** The `node` to run. Default: this one. */
  readonly node?: string;
  readonly flags?: readonly string[];
  /** A command that runs the rest, such as `nsenter`. */
  readonly prefix?: readonly string[];
  /** The folder whose `dist/workers` holds the script, and whose packages it imports. */
  readonly home?: URL;
}

/** All that uses this is bundled into a file directly in `dist/`. */
export const BENCH_HOME = new URL("../", import.meta.url);

/** A script of `workers/` in a process of its own. */
export class Worker<Functions> {
  readonly #name: string;
  readonly #child: ChildProcess;
  readonly #ended: Promise<string>;

  constructor(name: string, launch: Launch = {}) {
    const { node = process.execPath, flags = [], prefix = [], home = BENCH_HOME } = launch;
    const script = fileURLToPath(new URL(`dist/workers/${name}.js`, home));
    const [command, ...args] = [...prefix, node, ...flags, script];
    this.#name = name;
    this.#child = spawn(command!, args, {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
      serialization: "json",
      env: { ...process.env, NODE_ENV: "production" },
    });
    this.#ended = new Promise((resolve) => {
      this.#child.on("exit", (status, signal) => resolve(`ended with ${signal ?? status}`));
      this.#child.on("error", (error) => resolve(error.message));
    });
  }

  async call<Name extends keyof Functions & string>(
    name: Name,
    ...args: Args<Functions[Name]>
  ): Promise<Result<Functions[Name]>> {
    let timer: NodeJS.Timeout | undefined;
    const answer = await new Promise<Answer>((resolve) => {
      timer = setTimeout(() => resolve({ error: "no answer" }), CALL_TIMEOUT_MS);
      void this.#ended.then((error) => resolve({ error }));
      this.#child.once("message", resolve);
      this.#child.send({ name, args });
    });
    clearTimeout(timer);
    if ("error" in answer) throw new Error(`${this.#name}, ${name}: ${answer.error}`);
    return answer.value as Result<Functions[Name]>;
  }

  async stop(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#ended;
  }
}

export async function withWorker<Functions, T>(
  worker: Worker<Functions>,
  use: (worker: Worker<Functions>) => Promise<T>,
): Promise<T> {
  try {
    return await use(worker);
  } finally {
    await worker.stop();
  }
}
