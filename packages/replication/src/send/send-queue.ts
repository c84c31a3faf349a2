import type { EntityRecord } from "../world/entity-record.ts";
import type { Watch } from "./entity-acks.ts";

/** About what an entity's id, type and mask take. */
const ENTITY_HEADER_BITS = 32;

/** The most that an entity takes to send. */
function maxBitsOf({ shape }: EntityRecord): number {
  return shape.maxBits + ENTITY_HEADER_BITS;
}

/** The watches that wait to be sent to one peer, each once. */
export class SendQueue {
  length: number = 0;
  /** The most that they take to send. */
  maxBits: number = 0;
  /** The last `length` of these still wait. */
  #watches: Watch[] = [];

  get first(): Watch | undefined {
    return this.length > 0 ? this.#watches[this.#watches.length - this.length] : undefined;
  }

  add(watch: Watch, frame: number): void {
    if (watch.queuedIn !== 0) return;
    watch.queuedIn = frame;
    this.maxBits += maxBitsOf(watch.record);
    this.length++;
    this.#watches.push(watch);
  }

  shift(): void {
    this.#release(this.first!);
    if (this.length === 0) this.#watches = [];
  }

  /** Drops the watches that have nothing left to say, and the sent ones with them. */
  prune(): void {
    const waiting = this.#watches.slice(this.#watches.length - this.length);
    for (const watch of waiting) if (watch.phase === "done") this.#release(watch);
    this.#watches = waiting.filter((watch) => watch.queuedIn !== 0);
  }

  /** Puts the highest score first. The order of the last time mostly stands, so this is quick. */
  sort(scoreOf: (watch: Watch) => number): void {
    this.prune();
    for (const watch of this.#watches) watch.score = scoreOf(watch);
    this.#watches.sort((a, b) => b.score - a.score);
  }

  #release(watch: Watch): void {
    watch.queuedIn = 0;
    this.maxBits -= maxBitsOf(watch.record);
    this.length--;
  }
}
