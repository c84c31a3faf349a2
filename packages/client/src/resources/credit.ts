const FIRST_BYTES = 32 * 1024;
const MIN_BYTES = 16 * 1024;
const MAX_BYTES = 4 * 1024 * 1024;
/** State waits behind pieces on the WebSocket. Their queue is kept about this short. */
const QUEUE_MS = 50;

/**
 * How many resource bytes the server may send on one connection. It may be ahead by as much as
 * arrived during the last round trip and a little more, which fills the link but not its queue.
 */
export class Credit {
  #receivedBytes: number = 0;
  #askedAt: number | undefined;
  #roundTripMs: number | undefined;
  readonly #recent: [atMs: number, receivedBefore: number][] = [];

  /** The credit that starts the first download, or nothing if one has started. */
  first(nowMs: number): number | undefined {
    if (this.#askedAt !== undefined) return undefined;
    this.#askedAt = nowMs;
    return FIRST_BYTES;
  }

  /** Returns the new credit. */
  received(bytes: number, nowMs: number): number {
    const recent = this.#recent;
    this.#roundTripMs ??= nowMs - (this.#askedAt ?? nowMs);
    recent.push([nowMs, this.#receivedBytes]);
    this.#receivedBytes += bytes;
    while (nowMs - recent[0]![0] > 1.2 * this.#roundTripMs + QUEUE_MS) recent.shift();
    const window = this.#receivedBytes - recent[0]![1];
    return this.#receivedBytes + Math.min(MAX_BYTES, Math.max(MIN_BYTES, window));
  }
}
