import { RaskError } from "../protocol/rask-error.ts";
import { type Fragment, FRAGMENT_BYTES, FRAGMENT_WINDOW } from "./fragment.ts";

/** Puts a peer's events together, each once and in order. It outlives a connection. */
export class EventReceiver {
  /** The number of fragments in the events that are complete. */
  received: number;
  maxEventBytes: number;
  readonly #early: Map<number, Fragment> = new Map();
  /** The start of the next event. */
  #parts: Uint8Array[] = [];

  constructor(maxEventBytes: number, received: number = 0) {
    this.received = received;
    this.maxEventBytes = maxEventBytes;
  }

  /** Forgets any part of an event, since the peer sends all again from `firstFragment`. */
  resume(firstFragment: number): void {
    this.received = firstFragment;
    this.#early.clear();
    this.#parts = [];
  }

  /** Returns the events that these fragments complete. */
  accept(fragments: readonly Fragment[]): Uint8Array[] {
    const events: Uint8Array[] = [];
    for (const fragment of fragments) {
      const { number, last, bytes } = fragment;
      if (number === undefined) {
        events.push(bytes);
        continue;
      }
      const sized = last ? bytes.length <= FRAGMENT_BYTES : bytes.length === FRAGMENT_BYTES;
      if (!sized || number >= this.received + this.#parts.length + FRAGMENT_WINDOW) {
        throw new RaskError("BAD_MESSAGE", "The packet has a bad event fragment.");
      }
      if (number >= this.received + this.#parts.length) this.#early.set(number, fragment);
      for (let next; (next = this.#early.get(this.received + this.#parts.length));) {
        this.#early.delete(next.number!);
        const event = this.#append(next);
        if (event) events.push(event);
      }
    }
    return events;
  }

  #append({ last, bytes }: Fragment): Uint8Array | undefined {
    const parts = this.#parts;
    const length = parts.length * FRAGMENT_BYTES + bytes.length;
    if (length > this.maxEventBytes) {
      const limit = `maxMessageBytes (${this.maxEventBytes})`;
      throw new RaskError("MESSAGE_TOO_LARGE", `An event is over ${limit}.`);
    }
    parts.push(bytes);
    if (!last) return undefined;
    const event = new Uint8Array(length);
    parts.forEach((part, index) => event.set(part, index * FRAGMENT_BYTES));
    this.received += parts.length;
    this.#parts = [];
    return event;
  }
}
