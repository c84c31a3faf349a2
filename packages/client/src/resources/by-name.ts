/** Things by id, which can also be found by name. */
export class ByName<Item extends { readonly id: number; readonly name: string }> {
  readonly byId: Map<number, Item> = new Map();
  readonly #byName: Map<string, Item> = new Map();

  named(name: string): Item | undefined {
    return this.#byName.get(name);
  }

  set(item: Item): void {
    this.#forgetName(item.id);
    this.byId.set(item.id, item);
    this.#byName.set(item.name, item);
  }

  delete(id: number): void {
    this.#forgetName(id);
    this.byId.delete(id);
  }

  #forgetName(id: number): void {
    const old = this.byId.get(id);
    // The name may have gone to another id meanwhile.
    if (old && this.named(old.name) === old) this.#byName.delete(old.name);
  }
}
