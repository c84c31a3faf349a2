import { isBytes, type StructNesting } from "../../definition/field-codec.ts";
import { PRINTABLE } from "../../definition/printing.ts";
import { exposed, type Fields } from "../../definition/values.ts";
import type { PartChange } from "../frame.ts";
import {
  changeOf,
  type Holder,
  inherits,
  NODE,
  type NodeRoot,
  replaces,
  ValueNode,
} from "./value-node.ts";

type Handle = { [NODE]: StructNode };
/** A list, since defining them one by one is quicker than `Object.defineProperties`. */
export type Accessors = readonly (readonly [PropertyKey, PropertyDescriptor])[];

export class StructNode extends ValueNode {
  readonly handle: object;
  readonly values: unknown[];
  readonly #members: StructNesting["members"];
  /** By member. */
  readonly #changedIn: number[];

  constructor(
    root: NodeRoot,
    { path, members }: StructNesting,
    accessors: Accessors,
    stored: Fields,
    holder: Holder,
    key: unknown,
  ) {
    super(root, path, holder, key);
    this.#members = members;
    this.values = members.map(([name, codec], at) => root.adopt(codec, stored[name], this, at));
    this.#changedIn = members.map(() => 0);
    const handle = Object.defineProperty({}, NODE, { value: this });
    for (const [name, accessor] of accessors) Object.defineProperty(handle, name, accessor);
    // A misspelt member would be set and never sent.
    this.handle = Object.preventExtensions(handle);
  }

  set(at: number, value: unknown): void {
    const frame = this.beginEdit();
    const old = this.values[at];
    if (value === old) return;
    const codec = this.#members[at]![1];
    const stored = this.stored(codec, value);
    const part = (this.values[at] = codec.nesting
      ? this.root.adopt(codec, stored, this, at)
      : stored);
    if (!replaces(part, old)) return;
    this.#changedIn[at] = frame;
    this.changed();
  }

  childChanged(child: ValueNode): void {
    this.#changedIn[child.key as number] = this.root.openFrame;
    this.changed();
  }

  override locate(error: unknown): unknown {
    return this.located(error);
  }

  changesSince(frame: number): PartChange[] {
    const changes: PartChange[] = [];
    for (let at = 0; at < this.values.length; at++) {
      if (this.#changedIn[at]! > frame) changes.push(changeOf(at, this.values[at]));
    }
    return changes;
  }

  inherit(old: this): boolean {
    let differs = false;
    this.wholeSince = old.wholeSince;
    this.values.forEach((part, at) => {
      const isNew = inherits(part, old.values[at]);
      this.#changedIn[at] = isNew ? this.root.openFrame : old.#changedIn[at]!;
      differs ||= isNew;
    });
    return differs;
  }

  protected parts(): Iterable<unknown> {
    return this.values;
  }
}

/** In the order of its members. It is several times as quick as reading them by name. */
export const valuesOfStruct = (handle: unknown): readonly unknown[] =>
  (handle as Handle)[NODE].values;

/** Own properties, so that a handle spreads. All handles of a struct share them, and so one layout. */
export function structAccessors({ members }: StructNesting): Accessors {
  const accessors: PropertyDescriptorMap = { ...PRINTABLE };
  members.forEach(([name, codec], at) => {
    const holdsBytes = isBytes(codec);
    accessors[name] = {
      enumerable: true,
      get(this: Handle): unknown {
        const value = this[NODE].values[at];
        return holdsBytes ? exposed(value) : value;
      },
      set(this: Handle, value: unknown): void {
        this[NODE].set(at, value);
      },
    };
  });
  return Reflect.ownKeys(accessors).map((name) => [name, accessors[name]!]);
}
