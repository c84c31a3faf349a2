import type { FieldCodec } from "../../definition/field-codec.ts";
import { GameError, withKey } from "../../definition/game-error.ts";
import { sameValue } from "../../definition/values.ts";
import type { PartChange, ReadonlyNode } from "../frame.ts";

/** What holds a node: another node, or a field. */
export interface Holder {
  childChanged(child: ValueNode): void;
  /** Fills in the indexes and keys on the way to a child in an error's path. */
  locate(error: unknown, child: ValueNode): unknown;
}

/** What the nodes of one field share. */
export interface NodeRoot {
  readonly openFrame: number;
  /** Notes that an array is spliced in this frame, and returns the field's revision. */
  revise(): number;
  /** What game code gets for a stored value: a new node's handle, or else the value. */
  adopt(codec: FieldCodec, stored: unknown, holder: Holder, key: unknown): unknown;
}

export const NODE = /* @__PURE__ */ Symbol("node");

export function nodeOf(handle: unknown): ValueNode | undefined {
  return typeof handle === "object" ? (handle as { [NODE]?: ValueNode } | null)?.[NODE] : undefined;
}

/**
 * A struct, an array or a map on the server. Game code edits its handle, and the node notes the frame
 * in which each part changed. No old value is kept, so a repair can only carry the newest.
 */
export abstract class ValueNode implements ReadonlyNode, Holder {
  abstract readonly handle: object;
  /** Its place in its holder. */
  key: unknown;
  wholeSince: number;
  protected readonly root: NodeRoot;
  protected readonly path: string;
  /** Undefined once the node has been removed or replaced. */
  #holder: Holder | undefined;
  /** The frame of which the holder was last told. */
  #toldIn: number = 0;

  constructor(root: NodeRoot, path: string, holder: Holder, key: unknown) {
    this.root = root;
    this.path = path;
    this.#holder = holder;
    this.key = key;
    this.wholeSince = root.openFrame;
  }

  abstract changesSince(frame: number): PartChange[];
  abstract childChanged(child: ValueNode): void;
  /** Takes over the history of the node that it replaces. False if the two are equal. */
  abstract inherit(old: this): boolean;
  protected abstract parts(): Iterable<unknown>;

  locate(error: unknown, child: ValueNode): unknown {
    return this.located(withKey(error, this.path, this.keyOf(child)));
  }

  detach(): void {
    this.#holder = undefined;
    for (const part of this.parts()) nodeOf(part)?.detach();
  }

  protected keyOf(child: ValueNode): unknown {
    return child.key;
  }

  /** Returns the open frame. An edit of a removed node would reach nobody, so it throws. */
  protected beginEdit(): number {
    if (this.#holder) return this.root.openFrame;
    const advice = "Assigning copies a value, so read it again from its new place, or edit a copy.";
    throw new GameError("DETACHED", `This ${this.path} was removed or replaced. ${advice}`);
  }

  protected changed(): void {
    const { openFrame } = this.root;
    if (this.#toldIn === openFrame) return;
    this.#toldIn = openFrame;
    this.#holder!.childChanged(this);
  }

  /** Checks and copies a value for the part at `key`. An error names the whole path. */
  protected stored(codec: FieldCodec, value: unknown, key?: unknown): unknown {
    try {
      return codec.store(value);
    } catch (error) {
      throw this.located(withKey(error, this.path, key));
    }
  }

  protected refuse(problem: string): never {
    throw this.located(new GameError("BAD_VALUE", `${this.path} ${problem}.`));
  }

  protected located(error: unknown): unknown {
    return this.#holder?.locate(error, this) ?? error;
  }
}

/** Whether a part differs from the one that it follows, whose history it takes. */
export function inherits(part: unknown, old: unknown): boolean {
  const [node, oldNode] = [nodeOf(part), nodeOf(old)];
  return node && oldNode ? node.inherit(oldNode) : !sameValue(part, old);
}

/** The same, for an assignment: the old part is detached. */
export function replaces(part: unknown, old: unknown): boolean {
  if (typeof old !== "object") return part !== old;
  const differs = inherits(part, old);
  nodeOf(old)?.detach();
  return differs;
}

export function changeOf(key: unknown, value: unknown, isAdded: boolean = false): PartChange {
  return { key, value, node: nodeOf(value), isAdded };
}
