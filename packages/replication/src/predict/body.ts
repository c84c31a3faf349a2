import { PRINTABLE } from "../definition/printing.ts";
import type { Shape } from "../definition/shape.ts";
import { exposed, type Fields, sameValue } from "../definition/values.ts";
import type { ReplicaEntity } from "../receive/replica.ts";
import { draftOf } from "./draft.ts";
import { Easing } from "./easing.ts";

/** Undefined once it is despawned. */
type Values = readonly unknown[] | undefined;

/** What a step has spawned, until the server's entity takes its place. */
export interface Spawn {
  readonly id: number;
  readonly owner: number | undefined;
  /** The number of the input that spawns it. */
  readonly input: number;
  readonly shape: Shape;
}

export interface BodyHost {
  /** The body is about to be written, for the first time in this step. */
  touch(body: Body): void;
  /** A nested field of it has been handed out, and may be edited. */
  lend(body: Body): void;
}

/** One entity as a step sees it: the server's values, until the step writes to it. */
export class Body {
  /** Rounds on assignment exactly as the server's entity does. */
  readonly handle: Fields;
  readonly spawn: Spawn | undefined;
  readonly easing: Easing = new Easing();
  /** The fields that the step has written. Only these can be mispredicted. */
  readonly written: Set<number> = new Set();
  entity: ReplicaEntity | undefined;
  /** It is drawn from `values`, which inputs under way have written. */
  isAhead: boolean = false;
  /** It is drawn no earlier than this tick, whose values the player has seen already. */
  seenUntil: number = 0;
  /** After every input so far. Only a body that has been written has its own. */
  values: Values;
  /** Before the newest input, from which drawing moves to `values` in one tick. */
  before: Values;
  /** Where the last replay began, and then the values after each input that changed them. */
  history: [input: number, values: Values][] = [];
  #isCopied: boolean = false;
  /** By index, the copies of nested fields that this step may edit. */
  #drafts: unknown[] = [];
  readonly #host: BodyHost;

  constructor(origin: ReplicaEntity | Spawn, host: BodyHost) {
    if ("handle" in origin) this.entity = origin;
    else this.spawn = origin;
    this.#host = host;
    this.handle = Object.defineProperties({}, this.#accessors()) as Fields;
  }

  get shape(): Shape {
    return (this.entity ?? this.spawn!).shape;
  }

  get id(): number {
    return (this.entity ?? this.spawn!).id;
  }

  get owner(): number | undefined {
    return (this.entity ?? this.spawn!).owner;
  }

  get isTouched(): boolean {
    return this.history.length > 0;
  }

  get current(): Values {
    return this.isTouched ? this.values : this.entity?.values;
  }

  /** Starts from these values, which include `input`. */
  restart(input: number, values: Values): void {
    this.values = this.before = values;
    this.history = [[input, values]];
    this.#drafts = [];
    this.#isCopied = this.isAhead = false;
  }

  /** As it was predicted to be after an input. */
  valuesAfter(input: number): Values {
    return (this.history.findLast(([number]) => number <= input) ?? this.history[0]!)[1];
  }

  despawn(): void {
    this.#host.touch(this);
    this.values = undefined;
    this.isAhead = true;
  }

  /** Takes in what the step has edited in place. */
  collectDrafts(): void {
    const drafts = this.#drafts;
    this.#drafts = [];
    drafts.forEach((draft, at) => {
      if (draft && !sameValue(draft, this.current?.[at])) this.#write(at, draft);
    });
  }

  endStep(input: number): void {
    if (!sameValue(this.values, this.before)) this.history.push([input, this.values]);
    this.#isCopied = false;
  }

  #write(at: number, value: unknown): void {
    if (!this.#isCopied) this.#host.touch(this);
    if (!this.values) return;
    if (!this.#isCopied) this.values = [...this.values];
    this.#isCopied = this.isAhead = true;
    (this.values as unknown[])[at] = value;
    this.written.add(at);
  }

  #accessors(): PropertyDescriptorMap {
    const accessors: PropertyDescriptorMap = {
      ...PRINTABLE,
      id: { get: () => this.id },
      owner: { get: () => this.owner },
    };
    this.shape.fields.forEach(({ name, codec }, at) => {
      if (at === this.shape.jumps) return;
      // As on the server, an entity can still be read after its despawn.
      const read = (): unknown => (this.current ?? this.before ?? this.entity?.values)?.[at];
      const lend = (): unknown => {
        this.#host.lend(this);
        return (this.#drafts[at] ??= read() === undefined ? undefined : draftOf(codec, read()));
      };
      const set = (value: unknown): void => {
        this.#write(at, codec.store(value));
        this.#drafts[at] = undefined;
      };
      accessors[name] = {
        enumerable: true,
        get: codec.nesting ? lend : () => exposed(read()),
        set,
      };
    });
    return accessors;
  }
}
