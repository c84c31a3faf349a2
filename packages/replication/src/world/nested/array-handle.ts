// Makes a proxy behave as an array does, with every edit going through a few operations.
import { exposed } from "../../definition/values.ts";
import { NODE } from "./value-node.ts";

export interface ArrayEdits {
  set(index: number, value: unknown): void;
  /** Sets a run of items, or none if one is wrong. */
  setAll(index: number, values: readonly unknown[]): void;
  setLength(length: number): void;
  /** The index and the count are within the array. */
  splice(index: number, count: number, values: readonly unknown[]): unknown[];
  reorder(items: readonly unknown[]): void;
  refuse(problem: string): never;
}

type Method = (edits: ArrayEdits, items: unknown[], args: never, handle: unknown[]) => unknown;
type Visitor = (item: unknown, index: number, array: unknown[]) => unknown;

const HANDLER = /* @__PURE__ */ Symbol("handler");

/** An index as the array methods take it: cut to a whole number, and from the end if negative. */
function place(given: number | undefined, length: number, missing: number = 0): number {
  const index = given === undefined ? missing : Math.trunc(given) || 0;
  return index < 0 ? Math.max(0, length + index) : Math.min(index, length);
}

const MUTATORS: Record<string, Method> = {
  push: (edits, items, values: unknown[]) => (edits.splice(items.length, 0, values), items.length),
  unshift: (edits, items, values: unknown[]) => (edits.splice(0, 0, values), items.length),
  pop: (edits, { length }) => edits.splice(Math.max(0, length - 1), Math.min(1, length), [])[0],
  shift: (edits, { length }) => edits.splice(0, Math.min(1, length), [])[0],
  splice: (edits, { length }, args: [number?, number?, ...unknown[]]) => {
    const index = place(args[0], length);
    const count = args.length === 1 ? length : Math.max(0, Math.trunc(args[1]!) || 0);
    return edits.splice(index, Math.min(count, length - index), args.slice(2));
  },
  sort: (edits, items, [compare]: [never], handle) => {
    edits.reorder([...items].sort(compare));
    return handle;
  },
  reverse: (edits, items, _, handle) => {
    edits.reorder([...items].reverse());
    return handle;
  },
  fill: (edits, { length }, [value, start, end]: [unknown, number?, number?], handle) => {
    const index = place(start, length);
    edits.setAll(index, new Array(Math.max(0, place(end, length, length) - index)).fill(value));
    return handle;
  },
  copyWithin: (edits, items, [target, start, end]: (number | undefined)[], handle) => {
    const index = place(target, items.length);
    edits.setAll(index, items.slice(start, end).slice(0, items.length - index));
    return handle;
  },
};

/** These would work through the proxy, at a trap for each item. */
const READERS = [Symbol.iterator, "values", "entries", "includes", "indexOf", "slice", "join"];
const VISITORS = ["forEach", "map", "filter", "find", "findIndex", "some", "every"];

function methodsOf(): Map<string | symbol, unknown> {
  const methods = new Map<string | symbol, unknown>();
  const add = (name: string | symbol, method: Method, reads: boolean): void => {
    const native = Array.prototype[name as "at"] as (...args: unknown[]) => unknown;
    methods.set(name, function (this: { [HANDLER]?: ArrayHandle }, ...args: unknown[]) {
      const handler = this[HANDLER];
      // Bytes are copied as they are read, which takes the trap.
      if (!handler || (reads && handler.holdsBytes)) return native.apply(this, args);
      return method(handler.edits, handler.items, args as never, this as unknown[]);
    });
  };
  for (const [name, method] of Object.entries(MUTATORS)) add(name, method, false);
  for (const name of READERS) {
    add(name, (_, items, args: []) => items[name as "values"](...args), true);
  }
  for (const name of VISITORS) {
    const visit: Method = (_, items, [visitor, self]: [Visitor, unknown], handle) =>
      items[name as "map"]((item, index) => visitor.call(self, item, index, handle));
    add(name, visit, true);
  }
  return methods;
}

const METHODS = /* @__PURE__ */ methodsOf();

export class ArrayHandle implements ProxyHandler<unknown[]> {
  readonly edits: ArrayEdits;
  readonly items: unknown[];
  readonly holdsBytes: boolean;

  constructor(edits: ArrayEdits, items: unknown[], holdsBytes: boolean) {
    this.edits = edits;
    this.items = items;
    this.holdsBytes = holdsBytes;
  }

  get(items: unknown[], key: string | symbol): unknown {
    if (key === NODE) return this.edits;
    if (key === HANDLER) return this;
    const value = items[key as never];
    if (typeof value === "function") return METHODS.get(key) ?? value;
    return this.holdsBytes ? exposed(value) : value;
  }

  set(_: unknown[], key: string | symbol, value: unknown): boolean {
    if (key === "length") this.edits.setLength(value as number);
    else this.edits.set(this.#indexOf(key), value);
    return true;
  }

  /** The language's own array methods, called on the handle, delete only from the end. */
  deleteProperty(items: unknown[], key: string | symbol): boolean {
    const index = this.#indexOf(key);
    if (index < items.length - 1) this.edits.refuse("cannot have a hole. Use splice");
    this.edits.setLength(Math.min(index, items.length));
    return true;
  }

  defineProperty(): never {
    return this.edits.refuse("takes only assignments");
  }

  preventExtensions(): never {
    return this.edits.refuse("cannot be frozen");
  }

  #indexOf(key: string | symbol): number {
    const index = typeof key === "string" && key !== "" ? +key : NaN;
    return index >>> 0 === index ? index : this.edits.refuse(`has no index ${String(key)}`);
  }
}
