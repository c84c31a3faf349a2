import type { LossHandler } from "./detector.ts";

/** Verdicts that are reached but not yet reported, oldest first. */
export class VerdictQueue<Data> {
  length = 0;
  #next = 0;
  /** Peer id, data and sequence of each. The array is used again, so a verdict is no garbage. */
  readonly #items: unknown[] = [];

  push(peerId: number, data: Data, sequenceId: number): void {
    const items = this.#items;
    items[this.length++] = peerId;
    items[this.length++] = data;
    items[this.length++] = sequenceId;
  }

  /** Empties the queue even if the handler throws, and then throws the first exception. */
  report(handler: LossHandler<Data>, method: keyof LossHandler<Data>): void {
    const items = this.#items;
    let errors: unknown[] | undefined;
    while (this.length > 0) {
      const at = this.#next;
      const data = items[at + 1] as Data;
      items[at + 1] = undefined;
      this.#next = at + 3;
      if (this.#next === this.length) this.#next = this.length = 0;
      try {
        handler[method]?.(items[at] as number, data, items[at + 2] as number);
      } catch (error) {
        errors ??= [error];
      }
    }
    if (errors) throw errors[0];
  }
}

/** Handlers run only when all other state is settled, so they may call anything. */
export interface Verdicts<Data> {
  readonly handler: LossHandler<Data>;
  readonly acked: VerdictQueue<Data>;
  readonly lost: VerdictQueue<Data>;
}

export function verdictsFor<Data>(handler: LossHandler<Data>): Verdicts<Data> {
  return { handler, acked: new VerdictQueue(), lost: new VerdictQueue() };
}
