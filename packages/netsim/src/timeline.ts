/** Things in the order they are due. Those due together stay in the order they were added. */
export class Timeline<Item extends { dueMs: number }> {
  #items: Item[] = [];
  /** Items before this are taken. `shift` would copy a long array each time. */
  #start = 0;

  get size(): number {
    return this.#items.length - this.#start;
  }

  get first(): Item | undefined {
    return this.#items[this.#start];
  }

  add(item: Item): void {
    this.#items.splice(this.#indexAfter(item.dueMs), 0, item);
  }

  /** Puts an item last, whenever it is due. */
  append(item: Item): void {
    this.#items.push(item);
  }

  remove(item: Item): void {
    for (let index = this.#indexAfter(item.dueMs) - 1; index >= this.#start; index--) {
      if (this.#items[index] === item) this.#items.splice(index, 1);
      else if (this.#items[index]!.dueMs === item.dueMs) continue;
      return;
    }
  }

  removeFirst(): void {
    if (++this.#start * 2 < this.#items.length) return;
    this.#items = this.#items.slice(this.#start);
    this.#start = 0;
  }

  clear(): void {
    this.#items = [];
    this.#start = 0;
  }

  #indexAfter(dueMs: number): number {
    let low = this.#start;
    let high = this.#items.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#items[middle]!.dueMs <= dueMs) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
