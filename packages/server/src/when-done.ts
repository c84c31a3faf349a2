/**
 * Runs `work`, and calls `end` once it has thrown, returned or, if its result can be awaited, settled.
 * Such a result comes back as a promise.
 */
export function whenDone(work: () => unknown, end: () => void): unknown {
  let promise: Promise<unknown> | undefined;
  try {
    const result = work() as Partial<PromiseLike<unknown>> | undefined;
    if (typeof result?.then === "function") promise = Promise.resolve(result).finally(end);
    return promise ?? result;
  } finally {
    if (!promise) end();
  }
}
