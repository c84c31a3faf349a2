import { spliceIn } from "../../definition/values.ts";

const BLOCK_BITS = 5;
const BLOCK = 1 << BLOCK_BITS;

/**
 * The frame in which each item of an array last changed. A long array also has the newest frame of
 * each block of items, and so on upwards, so finding a few changes reads only a few blocks.
 */
export class ItemStamps {
  readonly #stamps: number[];
  #blocks: ItemStamps | undefined = undefined;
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
    if (block < this.#staleFrom && this.#blocks!.get(block) < frame)
      this.#blocks!.set(block, frame);
  }

  splice(index: number, removed: number, added: number, frame: number): void {
    spliceIn(this.#stamps, index, removed, new Array<number>(added).fill(frame));
    this.#staleFrom = Math.min(this.#staleFrom, index >> BLOCK_BITS);
  }

  /** The indexes that changed after a frame, in order. */
  since(frame: number): number[] {
    const stamps = this.#stamps;
    const indexes: number[] = [];
    for (const block of stamps.length > 2 * BLOCK ? this.#freshBlocks().since(frame) : [0, 1]) {
      const end = Math.min(stamps.length, (block + 1) * BLOCK);
      for (let index = block * BLOCK; index < end; index++) {
        if (stamps[index]! > frame) indexes.push(index);
      }
    }
    return indexes;
  }

  #freshBlocks(): ItemStamps {
    const stamps = this.#stamps;
    const blocks = (this.#blocks ??= new ItemStamps(0));
    const count = Math.ceil(stamps.length / BLOCK);
    const from = this.#staleFrom;
    if (from === count && blocks.#stamps.length === count) return blocks;
    blocks.splice(from, blocks.#stamps.length - from, count - from, 0);
    for (let index = from * BLOCK; index < stamps.length; index++) {
      const block = index >> BLOCK_BITS;
      blocks.#stamps[block] = Math.max(blocks.#stamps[block]!, stamps[index]!);
    }
    this.#staleFrom = count;
    return blocks;
  }
}
