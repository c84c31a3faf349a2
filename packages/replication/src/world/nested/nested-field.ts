import type { FieldCodec, Nesting } from "../../definition/field-codec.ts";
import type { ReadonlyNested, ReadonlyNode } from "../frame.ts";
import { ArrayNode } from "./array-node.ts";
import { MapNode } from "./map-node.ts";
import { type Accessors, structAccessors, StructNode } from "./struct-node.ts";
import { type Holder, nodeOf, type NodeRoot, replaces } from "./value-node.ts";

/** What a nested field needs of its entity. */
export interface FieldOwner {
  readonly values: unknown[];
  readonly openFrame: number;
  fieldChanged(index: number): void;
}

/** By struct, the properties of its handles. */
export type StructLayouts = Map<Nesting, Accessors>;

/** One nested field of one entity: the root of its nodes. */
export class NestedField implements ReadonlyNested, NodeRoot, Holder {
  revisedIn: number = 0;
  readonly #owner: FieldOwner;
  readonly #index: number;
  readonly #codec: FieldCodec;
  readonly #layouts: StructLayouts;
  #revision: number = 0;
  #isRevisionRead: boolean = true;

  /** Takes over the stored value that the owner has at `index`. */
  constructor(owner: FieldOwner, index: number, codec: FieldCodec, layouts: StructLayouts) {
    this.#owner = owner;
    this.#index = index;
    this.#codec = codec;
    this.#layouts = layouts;
    owner.values[index] = this.adopt(codec, owner.values[index], this, index);
  }

  get node(): ReadonlyNode | undefined {
    return nodeOf(this.#owner.values[this.#index]);
  }

  get openFrame(): number {
    return this.#owner.openFrame;
  }

  set(value: unknown): void {
    const { values } = this.#owner;
    const old = values[this.#index];
    if (value === old) return;
    values[this.#index] = this.adopt(this.#codec, this.#codec.store(value), this, this.#index);
    if (replaces(values[this.#index], old)) this.childChanged();
  }

  childChanged(): void {
    this.#owner.fieldChanged(this.#index);
  }

  locate(error: unknown): unknown {
    return error;
  }

  readRevision(): number {
    this.#isRevisionRead = true;
    return this.#revision;
  }

  revise(): number {
    if (this.#isRevisionRead) this.#revision++;
    this.#isRevisionRead = false;
    this.revisedIn = this.openFrame;
    return this.#revision;
  }

  adopt({ nesting }: FieldCodec, stored: unknown, holder: Holder, key: unknown): unknown {
    if (!nesting || stored === null) return stored;
    switch (nesting.kind) {
      case "optional":
        return this.adopt(nesting.item, stored, holder, key);
      case "array":
        return new ArrayNode(this, nesting, stored as never, holder, key).handle;
      case "map":
        return new MapNode(this, nesting, stored as never, holder, key).handle;
      case "struct": {
        if (!this.#layouts.has(nesting)) this.#layouts.set(nesting, structAccessors(nesting));
        const accessors = this.#layouts.get(nesting)!;
        return new StructNode(this, nesting, accessors, stored as never, holder, key).handle;
      }
    }
  }
}
