import { type CollectionNesting, isBytes } from "../../definition/field-codec.ts";
import { sameValue, spliceIn } from "../../definition/values.ts";
import type { PartChange, Splice } from "../frame.ts";
import { ArrayHandle, type ArrayEdits } from "./array-handle.ts";
import { ItemStamps } from "./item-stamps.ts";
import {
  changeOf,
  type Holder,
  inherits,
  nodeOf,
  type NodeRoot,
  replaces,
  ValueNode,
} from "./value-node.ts";

/** An array keeps this many splices, or one for each item. Past that, it is cheaper sent whole. */
const MIN_SPLICES = 32;
/** Up to this length, searching for an item is quicker than numbering all of them. */
const SHORT = 64;

/** A change of an array is its splices, which hold no values, and then the items that are new. */
export class ArrayNode extends ValueNode implements ArrayEdits {
  readonly handle: unknown[];
  readonly #nesting: CollectionNesting;
  readonly #items: unknown[];
  readonly #stamps: ItemStamps;
  #splices: Splice[] = [];

  constructor(
    root: NodeRoot,
    nesting: CollectionNesting,
    stored: readonly unknown[],
    holder: Holder,
    key: unknown,
  ) {
    super(root, nesting.path, holder, key);
    this.#nesting = nesting;
    this.#items = this.#adopt(stored, 0);
    this.#stamps = new ItemStamps(stored.length);
    this.handle = new Proxy(this.#items, new ArrayHandle(this, this.#items, isBytes(nesting.item)));
  }

  set(index: number, value: unknown): void {
    const items = this.#items;
    if (index === items.length) return void this.splice(index, 0, [value]);
    const frame = this.beginEdit();
    if (index > items.length) this.refuse(`has ${items.length} items, so [${index}] leaves a hole`);
    const old = items[index];
    if (value === old) return;
    const { item } = this.#nesting;
    const part = this.root.adopt(item, this.stored(item, value, index), this, index);
    items[index] = part;
    if (replaces(part, old)) this.#stamp(index, frame);
  }

  setAll(index: number, values: readonly unknown[]): void {
    this.#store(values, index).forEach((value, at) => this.set(index + at, value));
  }

  setLength(length: number): void {
    const now = this.#items.length;
    if (!Number.isInteger(length) || length < 0) this.refuse("needs a whole number as its length");
    this.#checkLength(length);
    const more = new Array<unknown>(Math.max(0, length - now)).fill(this.#nesting.item.initial);
    this.splice(Math.min(length, now), Math.max(0, now - length), more);
  }

  splice(index: number, count: number, values: readonly unknown[]): unknown[] {
    const frame = this.beginEdit();
    if (count === 0 && values.length === 0) return [];
    this.#checkLength(this.#items.length - count + values.length);
    const added = this.#adopt(this.#store(values, index), index);
    const removed = spliceIn(this.#items, index, count, added);
    for (const item of removed) nodeOf(item)?.detach();
    this.#stamps.splice(index, count, added.length, frame);
    this.#logSplice(index, count, added.length);
    this.changed();
    return removed;
  }

  /** Items keep their handles, and are sent whole at their new places. */
  reorder(items: readonly unknown[]): void {
    const frame = this.beginEdit();
    items.forEach((item, index) => {
      if (item === this.#items[index]) return;
      const node = nodeOf((this.#items[index] = item));
      if (node) node.wholeSince = frame;
      this.#stamp(index, frame);
    });
  }

  override refuse(problem: string): never {
    return super.refuse(problem);
  }

  childChanged(child: ValueNode): void {
    this.#stamp(this.keyOf(child), this.root.openFrame);
  }

  changesSince(frame: number): PartChange[] {
    return this.#stamps.since(frame).map((index) => changeOf(index, this.#items[index]));
  }

  splicesSince(frame: number): Splice[] {
    return this.#splices.slice(this.#splices.findLastIndex((each) => each.frame <= frame) + 1);
  }

  /** Takes a change of length for one splice, after the items with which both start. */
  inherit(old: this): boolean {
    const [items, before] = [this.#items, old.#items];
    const grown = items.length - before.length;
    const shorter = Math.min(items.length, before.length);
    const frame = this.root.openFrame;
    let start = 0;
    while (grown !== 0 && start < shorter && sameValue(items[start], before[start])) start++;
    this.wholeSince = old.wholeSince;
    this.#splices = old.#splices;
    if (grown !== 0) this.#logSplice(start, Math.max(0, -grown), Math.max(0, grown));

    let differs = grown !== 0;
    items.forEach((item, index) => {
      const was = index < start ? index : index - grown;
      const isNew = (index >= start && was < start) || inherits(item, before[was]);
      this.#stamps.set(index, isNew ? frame : old.#stamps.get(was));
      differs ||= isNew;
    });
    return differs;
  }

  protected parts(): Iterable<unknown> {
    return this.#nesting.item.nesting ? this.#items : [];
  }

  /** Items are numbered again only when one that has moved needs its index. */
  protected override keyOf(child: ValueNode): number {
    const items = this.#items;
    if (items[child.key as number] === child.handle) return child.key as number;
    if (items.length <= SHORT) return (child.key = items.indexOf(child.handle));
    items.forEach((item, index) => {
      const node = nodeOf(item);
      if (node) node.key = index;
    });
    return child.key as number;
  }

  #stamp(index: number, frame: number): void {
    this.#stamps.set(index, frame);
    this.changed();
  }

  #checkLength(length: number): void {
    const { maxCount } = this.#nesting;
    if (length > maxCount) this.refuse(`must be an array of at most ${maxCount} items`);
  }

  #store(values: readonly unknown[], index: number): unknown[] {
    return values.map((value, at) => this.stored(this.#nesting.item, value, index + at));
  }

  #adopt(stored: readonly unknown[], index: number): unknown[] {
    const { item } = this.#nesting;
    if (!item.nesting) return [...stored];
    return stored.map((value, at) => this.root.adopt(item, value, this, index + at));
  }

  #logSplice(index: number, removed: number, added: number): void {
    const splices = this.#splices;
    const [frame, revision] = [this.root.openFrame, this.root.revise()];
    const last = splices.at(-1);
    // A run of pushes or of shifts is one splice.
    if (last?.frame === frame && last.revision === revision && index === last.index + last.added) {
      splices.pop();
      [index, removed, added] = [last.index, last.removed + removed, last.added + added];
    }
    splices.push({ frame, revision, index, removed, added });
    const kept = Math.max(MIN_SPLICES, this.#items.length);
    if (splices.length < 2 * kept) return;
    const dropped = splices.splice(0, splices.length - kept);
    this.wholeSince = Math.max(this.wholeSince, dropped.at(-1)!.frame);
  }
}
