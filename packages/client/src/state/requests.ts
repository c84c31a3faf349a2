import { type Clock, RaskError, type RaskErrorCode } from "@rask/connection";
import type { DecodedEvent, DecodedFailure } from "@rask/replication/internal-client";
import type { RequestOptions } from "../options.ts";

/** As long as a seat is kept, so that a request outlasts a resume. */
const TIMEOUT_MS = 30_000;

type Settle = (error: RaskError | undefined, result?: unknown) => void;

/** The requests that await their answers. */
export class Requests {
  readonly #clock: Clock;
  readonly #open: Map<number, Settle> = new Map();
  #nextId: number;

  constructor(clock: Clock, firstId: number) {
    this.#clock = clock;
    this.#nextId = firstId;
  }

  /** `send` gets the request's number. What it throws rejects the promise. */
  start(name: string, send: (id: number) => void, options: RequestOptions): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const { signal, timeoutMs = TIMEOUT_MS } = options;
      const id = this.#nextId++;
      const aborted = (): RaskError =>
        new RaskError("ABORTED", `${name} was aborted.`, { cause: signal!.reason });
      if (!(timeoutMs > 0)) throw new RaskError("BAD_OPTION", "timeoutMs must be above 0.");
      if (signal?.aborted) throw aborted();
      send(id);

      const abort = (): void => settle(aborted());
      // A longer timer would fire at once.
      const cancel = this.#clock.schedule(Math.min(timeoutMs, 2 ** 31 - 1), () =>
        settle(new RaskError("TIMEOUT", `${name} was not answered in ${timeoutMs} ms.`)),
      );
      const settle: Settle = (error, result) => {
        cancel();
        signal?.removeEventListener("abort", abort);
        this.#open.delete(id);
        if (error) reject(error);
        else resolve(result);
      };
      signal?.addEventListener("abort", abort);
      this.#open.set(id, settle);
    });
  }

  answer(answer: DecodedEvent | DecodedFailure): void {
    const settle = this.#open.get(answer.id!);
    if ("fields" in answer) return settle?.(undefined, answer.fields);
    const { code, reason, message } = answer.failure;
    settle?.(Object.assign(new RaskError(code as RaskErrorCode, message), reason && { reason }));
  }

  fail(id: number, cause: RaskError): void {
    this.#open.get(id)?.(cause);
  }

  end(cause: RaskError): void {
    for (const settle of this.#open.values()) settle(cause);
  }
}
