import { type CollectionNesting, isBytes } from "../../definition/field-codec.ts";
import { exposed } from "../../definition/values.ts";
import type { PartChange } from "../frame.ts";
import {
  changeOf,
  type Holder,
  inherits,
  NODE,
  nodeOf,
  type NodeRoot,
  replaces,
  ValueNode,
} from "./value-node.ts";

/** The latest change of one key, which may be its deletion. */
interface KeyChange {
  readonly key: unknown;
  readonly frame: number;
  readonly addedIn: number;
  /** No client can have had the key before this frame. */
  readonly isNew: boolean;
  /** Of two keys that were added, the later has the higher number. */
  readonly order: number;
}

type Handle = Map<unknown, unknown> & { [NODE]: MapNode };

/** A map keeps this many changes, or two for each entry. Past that, it is cheaper sent whole. */
const MIN_CHANGES = 32;
const NATIVE = Map.prototype;

/** Its handle is a real `Map`, so reading costs nothing. Only the methods that edit are its own. */
export class MapNode extends ValueNode {
  readonly handle: Map<unknown, unknown> = new Map();
  readonly #nesting: CollectionNesting;
  #latest: Map<unknown, KeyChange> = new Map();
  /** Oldest first. An entry counts only while it is its key's latest. */
  #log: KeyChange[] = [];
  #additions: number = 0;

  constructor(
    root: NodeRoot,
    nesting: CollectionNesting,
    stored: ReadonlyMap<unknown, unknown>,
    holder: Holder,
    key: unknown,
  ) {
    super(root, nesting.path, holder, key);
    this.#nesting = nesting;
    for (const [name, value] of stored) {
      this.handle.set(name, root.adopt(nesting.item, value, this, name));
    }
    Object.defineProperty(this.handle, NODE, { value: this });
    Object.defineProperties(this.handle, isBytes(nesting.item) ? COPYING_METHODS : METHODS);
    // `map.name = value` would be set and never sent.
    Object.preventExtensions(this.handle);
  }

  set(key: unknown, value: unknown): void {
    this.beginEdit();
    const { item, maxCount } = this.#nesting;
    const old = this.#get(key);
    if (old === undefined) {
      this.stored(this.#nesting.key, key, key);
      if (this.handle.size >= maxCount) this.refuse(`is full: its maxSize is ${maxCount}`);
    } else if (value === old) return;
    const part = this.root.adopt(item, this.stored(item, value, key), this, key);
    NATIVE.set.call(this.handle, key, part);
    if (replaces(part, old)) this.#edited(key, old === undefined);
  }

  delete(key: unknown): boolean {
    this.beginEdit();
    nodeOf(this.#get(key))?.detach();
    const had = NATIVE.delete.call(this.handle, key);
    if (had) this.#edited(key, false);
    return had;
  }

  childChanged(child: ValueNode): void {
    this.#edited(child.key, false);
  }

  changesSince(frame: number): PartChange[] {
    return this.#log
      .slice(this.#log.findLastIndex((change) => change.frame <= frame) + 1)
      .filter((change) => this.#latest.get(change.key) === change)
      .sort((a, b) => a.order - b.order)
      .map(({ key, addedIn }) => changeOf(key, this.#get(key), addedIn > frame));
  }

  /** Keys stay in place as long as they come in their old order. All after that count as added. */
  inherit(old: this): boolean {
    const before = old.handle.keys();
    let differs = false;
    const note = (key: unknown, isAdded: boolean): void => {
      differs = true;
      this.#note(key, isAdded, !old.handle.has(key));
    };
    this.wholeSince = old.wholeSince;
    this.#latest = old.#latest;
    this.#log = old.#log;
    this.#additions = old.#additions;
    for (const key of old.handle.keys()) if (!this.handle.has(key)) note(key, false);
    for (const key of this.handle.keys()) {
      let next = before.next();
      while (!next.done && next.value !== key) next = before.next();
      if (next.done || inherits(this.#get(key), old.#get(key))) note(key, !!next.done);
    }
    return differs;
  }

  protected parts(): Iterable<unknown> {
    return this.#nesting.item.nesting ? this.handle.values() : [];
  }

  #get(key: unknown): unknown {
    return NATIVE.get.call(this.handle, key);
  }

  #edited(key: unknown, isAdded: boolean): void {
    this.#note(key, isAdded, isAdded);
    this.changed();
  }

  #note(key: unknown, isAdded: boolean, wasMissing: boolean): void {
    const frame = this.root.openFrame;
    const last = this.#latest.get(key);
    const isNew = last ? last.isNew && last.frame === frame : wasMissing;
    // A key that no tick ended with is never sent.
    if (isNew && !this.handle.has(key)) return void this.#latest.delete(key);
    if (last?.frame === frame && !isAdded) return;
    const change = isAdded
      ? { key, frame, isNew, addedIn: frame, order: ++this.#additions }
      : { key, frame, isNew, addedIn: last?.addedIn ?? 0, order: last?.order ?? 0 };
    this.#latest.set(key, change);
    const kept = Math.max(MIN_CHANGES, 2 * this.handle.size);
    if (this.#log.push(change) >= 2 * kept) this.#trim(kept);
  }

  #trim(kept: number): void {
    this.#log = this.#log.filter((change) => this.#latest.get(change.key) === change);
    for (const { key, frame } of this.#log.splice(0, this.#log.length - kept)) {
      this.#latest.delete(key);
      this.wholeSince = Math.max(this.wholeSince, frame);
    }
  }
}

function hidden(
  methods: Record<string | symbol, unknown> & ThisType<Handle>,
): PropertyDescriptorMap {
  return Object.fromEntries(
    Reflect.ownKeys(methods).map((name) => [name, { value: methods[name] }]),
  );
}

const METHODS = /* @__PURE__ */ hidden({
  set(key: unknown, value: unknown): Handle {
    this[NODE].set(key, value);
    return this;
  },
  delete(key: unknown): boolean {
    return this[NODE].delete(key);
  },
  clear(): void {
    for (const key of this.keys()) this.delete(key);
  },
  getOrInsert(key: unknown, value: unknown): unknown {
    return (this.has(key) ? this : this.set(key, value)).get(key);
  },
  getOrInsertComputed(key: unknown, make: (key: unknown) => unknown): unknown {
    return (this.has(key) ? this : this.set(key, make(key))).get(key);
  },
});

function copyOf(map: Handle): Map<unknown, unknown> {
  return new Map(Array.from(NATIVE.entries.call(map), ([key, value]) => [key, exposed(value)]));
}

/** Bytes are copied as they are read. */
const COPYING_METHODS = {
  ...METHODS,
  .../* @__PURE__ */ hidden({
    get(key: unknown): unknown {
      return exposed(NATIVE.get.call(this, key));
    },
    values(): Iterable<unknown> {
      return copyOf(this).values();
    },
    entries(): Iterable<unknown> {
      return copyOf(this).entries();
    },
    [Symbol.iterator](): Iterable<unknown> {
      return this.entries();
    },
    forEach(visit: (value: unknown, key: unknown, map: Handle) => void, self: unknown): void {
      for (const [key, value] of this) visit.call(self, value, key, this);
    },
  }),
};
