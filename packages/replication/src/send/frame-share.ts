import type { SharedUpdates } from "../format/shared-updates.ts";
import type { StateEncoder } from "../format/state-format.ts";
import type { ReadonlyEntity } from "../world/frame.ts";
import { maxBitsOf } from "./send-queue.ts";

/** The changes of one frame that an up-to-date view takes with no bookkeeping for each. */
export interface FrameShare {
  /** They go to the backlog after all, if they are lost or may not fit. */
  readonly entities: readonly ReadonlyEntity[];
  /** Nothing in it is left for this player. */
  readonly isDone: boolean;
  /** The most that it takes to send. */
  bits(encoder: StateEncoder): number;
  /** Writes what fits. */
  write(encoder: StateEncoder, base: number, before: number): void;
}

/** For a view that shows everything: all of the frame's shared updates, which a format encodes in a row. */
export class WholeShare implements FrameShare {
  readonly #updates: SharedUpdates;
  readonly #player: number;
  #next: number = 0;

  constructor(updates: SharedUpdates, player: number) {
    this.#updates = updates;
    this.#player = player;
  }

  get entities(): readonly ReadonlyEntity[] {
    return this.#updates.entities;
  }

  get isDone(): boolean {
    return this.#updates.nextFor(this.#player, this.#next) === this.entities.length;
  }

  bits(encoder: StateEncoder): number {
    return encoder.bitsOf(this.#updates);
  }

  write(encoder: StateEncoder, base: number, before: number): void {
    const updates = this.#updates;
    const end = updates.entities.length;
    this.#next = encoder.addShared(updates, this.#player, this.#next, base, before, end);
  }
}

/** For a view with an interest: the public changes of entities that it has shown for two frames. */
export class PickedShare implements FrameShare {
  readonly entities: ReadonlyEntity[] = [];
  readonly #masks: number[] = [];
  #maxBits: number = 0;
  #next: number = 0;

  get isDone(): boolean {
    return this.#next === this.entities.length;
  }

  add(entity: ReadonlyEntity, mask: number): void {
    this.entities.push(entity);
    this.#masks.push(mask);
    this.#maxBits += maxBitsOf(entity);
  }

  bits(): number {
    return this.#maxBits;
  }

  write(encoder: StateEncoder, base: number, before: number): void {
    const { entities } = this;
    let next = this.#next;
    while (next < entities.length && encoder.add(entities[next]!, this.#masks[next]!, base, before))
      next++;
    this.#next = next;
  }
}
