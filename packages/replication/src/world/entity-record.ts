import { isBytes } from "../definition/field-codec.ts";
import { GameError } from "../definition/game-error.ts";
import { PRINTABLE } from "../definition/printing.ts";
import type { Shape } from "../definition/shape.ts";
import type { Timeline } from "../definition/timeline.ts";
import { exposed, type Fields, sameValue } from "../definition/values.ts";
import type { ReadonlyEntity } from "./frame.ts";
import { type FieldOwner, NestedField, type StructLayouts } from "./nested/nested-field.ts";

/** What a record needs of its world. */
export interface ChangeLog {
  /** The number of the frame whose changes are being collected. */
  readonly openFrame: number;
  readonly structLayouts: StructLayouts;
  changed(record: EntityRecord): void;
  ownerChanged(record: EntityRecord, before: number | undefined): void;
}

const RECORD = /* @__PURE__ */ Symbol("record");
type Handle = Fields & { [RECORD]: EntityRecord };

/** The server's side of an entity: its values, and the frame in which each last changed. */
export class EntityRecord implements ReadonlyEntity, FieldOwner {
  readonly id: number;
  readonly slot: number;
  readonly shape: Shape;
  readonly values: unknown[];
  /** What game code holds. Assigning to one of its fields calls `set`. */
  readonly handle: Fields;
  /** By flag. */
  readonly changedIn: number[];
  owner: number | undefined;
  group: string | undefined = undefined;
  lastChangedIn: number = 0;
  wholeSince: number;
  alive: boolean = true;
  priority: number = 1;
  history: Timeline | undefined = undefined;
  readonly #log: ChangeLog;
  /** By index, if the shape has any. */
  readonly #nested: (NestedField | undefined)[] | undefined;

  constructor(
    log: ChangeLog,
    id: number,
    slot: number,
    shape: Shape,
    accessors: PropertyDescriptorMap,
    values: unknown[],
    owner: number | undefined,
  ) {
    this.#log = log;
    this.id = id;
    this.slot = slot;
    this.shape = shape;
    this.values = values;
    this.owner = owner;
    this.wholeSince = log.openFrame;
    this.changedIn = Array.from({ length: shape.flagCount }, () => 0);
    this.#nested = shape.nestedMask
      ? shape.fields.map(
          ({ codec }, at) => codec.nesting && new NestedField(this, at, codec, log.structLayouts),
        )
      : undefined;
    const handle = Object.defineProperty({}, RECORD, { value: this });
    this.handle = Object.defineProperties(handle, accessors);
    // Deep proxies, such as Vue's, leave such an object unwrapped.
    Object.preventExtensions(this);
  }

  static of(handle: unknown): EntityRecord | undefined {
    return (handle as Handle | undefined)?.[RECORD];
  }

  get openFrame(): number {
    return this.#log.openFrame;
  }

  isIn(world: ChangeLog): boolean {
    return this.#log === world;
  }

  changedSince(frame: number): number {
    const { changedIn } = this;
    let mask = 0;
    for (let flag = 0; flag < changedIn.length; flag++) {
      if (changedIn[flag]! > frame) mask |= 1 << flag;
    }
    return mask;
  }

  nested(index: number): NestedField {
    return this.#nested![index]!;
  }

  set(index: number, value: unknown): void {
    const nested = this.#nested?.[index];
    if (nested) nested.set(value);
    else this.setStored(index, this.shape.fields[index]!.codec.store(value));
  }

  /** For a value without parts that is already checked and rounded. */
  setStored(index: number, value: unknown): void {
    if (sameValue(value, this.values[index])) return;
    this.values[index] = value;
    this.fieldChanged(index);
  }

  fieldChanged(index: number): void {
    this.changedIn[this.shape.fields[index]!.flag] = this.#log.openFrame;
    this.touch();
  }

  setGroup(group: string | undefined): void {
    if (group === this.group) return;
    this.group = group;
    if (!this.alive || !this.shape.groupMask) return;
    this.wholeSince = this.#log.openFrame;
    this.touch();
  }

  setOwner(owner: unknown): void {
    const before = this.owner;
    this.owner = checkOwner(this.shape, owner);
    if (owner === before || !this.alive) return;
    this.wholeSince = this.#log.openFrame;
    this.#log.ownerChanged(this, before);
    this.touch();
  }

  teleport(): void {
    const { jumps } = this.shape;
    this.setStored(jumps, ((this.values[jumps] as number) + 1) % 16);
  }

  /** Puts the entity among this frame's changes. */
  touch(): void {
    if (this.lastChangedIn === this.#log.openFrame) return;
    this.lastChangedIn = this.#log.openFrame;
    this.#log.changed(this);
  }
}

export function checkOwner(shape: Shape, owner: unknown): number | undefined {
  if (owner === undefined || (Number.isSafeInteger(owner) && (owner as number) > 0)) {
    return owner as number | undefined;
  }
  throw new GameError("BAD_VALUE", `${shape.name}.owner must be a player's id or undefined.`);
}

/**
 * The properties of a shape's handles. They are own properties, so that spreading a handle gives
 * its fields, and all handles share the functions, so that V8 gives them one layout.
 */
export function accessorsOf(shape: Shape, isEntity: boolean): PropertyDescriptorMap {
  const accessors: PropertyDescriptorMap = { ...PRINTABLE };
  shape.fields.forEach(({ name, codec }, index) => {
    if (index === shape.jumps) return;
    // Asking an array's proxy whether it is bytes would be slow.
    const holdsBytes = isBytes(codec);
    accessors[name] = {
      enumerable: true,
      get(this: Handle): unknown {
        const value = this[RECORD].values[index];
        return holdsBytes ? exposed(value) : value;
      },
      set(this: Handle, value: unknown): void {
        this[RECORD].set(index, value);
      },
    };
  });
  if (!isEntity) return accessors;
  accessors.id = {
    get(this: Handle): number {
      return this[RECORD].id;
    },
  };
  accessors.owner = {
    get(this: Handle): number | undefined {
      return this[RECORD].owner;
    },
    set(this: Handle, owner: unknown): void {
      this[RECORD].setOwner(owner);
    },
  };
  return accessors;
}
