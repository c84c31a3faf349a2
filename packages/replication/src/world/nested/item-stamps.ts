import { spliceIn } from "../../definition/values.ts";

const BLOCK_BITS = 7;

/**
 * The frame in which each item of an array last changed. Each block of items has the newest of its
 * frames too, so finding a few changes in a long array does not read all of it.
 */
export class ItemStamps {
  readonly #stamps: number[];
  readonly #blocks: number[] = [];
  /** The blocks from this one on are out of date, since their items have moved. */
  #staleFrom: number = 0;

  constructor(length: number) {
    this.#stamps = new Array<number>(length).fill(0);
  }

  get(index: number): number {
    return this.#stamps[index]!;
  }

  set(index: number, frame: number): void {
    const block = index >> BLOCK_BITS;
    this.#stamps[index] = frame;
    if (block < this.#staleFrom && this.#blocks[block]! < frame) this.#blocks[block] = frame;
  }

  splice(index: number, removed: number, added: number, frame: number): void {
    spliceIn(this.#stamps, index, removed, new Array<number>(added).fill(frame));
    this.#staleFrom = Math.min(this.#staleFrom, index >> BLOCK_BITS);
  }

  /** The indexes that changed after a frame. */
  since(frame: number): number[] {
    const [stamps, blocks] = [this.#stamps, this.#blocks];
    const count = Math.ceil(stamps.length / (1 << BLOCK_BITS));
    const indexes: number[] = [];
    for (let block = 0; block < count; block++) {
      if (block < this.#staleFrom && blocks[block]! <= frame) continue;
      const end = Math.min(stamps.length, (block + 1) << BLOCK_BITS);
      let newest = 0;
      for (let index = block << BLOCK_BITS; index < end; index++) {
        const stamp = stamps[index]!;
        if (stamp > frame) indexes.push(index);
        if (stamp > newest) newest = stamp;
      }
      blocks[block] = newest;
    }
    this.#staleFrom = count;
    return indexes;
  }
}
