import { clamp } from "../definition/field-codec.ts";
import type { Shape } from "../definition/shape.ts";
import { exposed, type Fields, mix, sameValue } from "../definition/values.ts";
import type { Input } from "../format/uplink.ts";
import { draftOf } from "./draft.ts";
import { identify, type ReplicaEntity } from "./replica.ts";

/** The time in which a correction's remainder shrinks to about a third. */
const EASE_MS = 100;

/** One of the player's own entities, run ahead of the server by the inputs still under way. */
export class Prediction {
  /** Rounds on assignment exactly as the server's entity does. */
  readonly state: Fields;
  corrections: number = 0;
  readonly #entity: ReplicaEntity;
  readonly #inputShape: Shape;
  readonly #step: (state: Fields, input: Fields) => void;
  readonly #tickMs: number;
  /** The fields that the step function writes. Only these can be mispredicted. */
  readonly #written: Set<number> = new Set();
  #values: unknown[];
  /** The values before the newest input, from which drawing moves to `#values` in one tick. */
  #before: unknown[];
  /** By index, the copies of nested fields that this step may edit. */
  #drafts: unknown[] = [];
  #steppedAt: number = -Infinity;
  /** How far the picture was from the prediction at `#offsetsAt`. */
  #offsets: unknown[] = [];
  #offsetsAt: number = 0;

  constructor(
    entity: ReplicaEntity,
    inputShape: Shape,
    step: (state: Fields, input: Fields) => void,
    tickMs: number,
    inputs: readonly Input[],
  ) {
    this.#entity = entity;
    this.#inputShape = inputShape;
    this.#step = step;
    this.#tickMs = tickMs;
    this.#values = this.#before = [];
    this.state = identify({}, entity);
    entity.shape.fields.forEach(({ name, codec }, at) => {
      if (at === entity.shape.jumps) return;
      Object.defineProperty(this.state, name, {
        enumerable: true,
        get: () =>
          codec.nesting
            ? (this.#drafts[at] ??= draftOf(codec, this.#values[at]))
            : exposed(this.#values[at]),
        set: (value: unknown) => {
          this.#values[at] = codec.store(value);
          this.#drafts[at] = undefined;
          this.#written.add(at);
        },
      });
    });
    this.#replay(inputs);
  }

  apply(input: Input, nowMs: number): void {
    // An input that comes early must not make the picture skip the rest of the last step.
    this.#keepPicture(nowMs, () => {
      this.#steppedAt = nowMs;
      this.#run(input);
    });
  }

  /** Starts again from the server's values, with the inputs that those do not include. */
  reconcile(inputs: readonly Input[], nowMs: number): void {
    const predicted = this.#values;
    this.#keepPicture(nowMs, () => this.#replay(inputs));
    const differs = (at: number): boolean => !sameValue(predicted[at], this.#values[at]);
    if ([...this.#written].some(differs)) this.corrections++;
    if (differs(this.#entity.shape.jumps)) this.#offsets = [];
  }

  /** The values to draw: between the last two steps, with what is left of any correction. */
  drawn(nowMs: number): unknown[] {
    const { shape } = this.#entity;
    const share = clamp((nowMs - this.#steppedAt) / this.#tickMs, 0, 1);
    const left = Math.exp((this.#offsetsAt - nowMs) / EASE_MS);
    const blended = shape.blend(this.#before, this.#values, share);
    return shape.fields.map(({ codec }, at) => {
      const between = mix(codec, this.#values[at], blended[at], (_, last, blend = last) => blend);
      return mix(codec, between, this.#offsets[at], (_, number, off = 0) => number + off * left);
    });
  }

  #keepPicture(nowMs: number, change: () => void): void {
    const picture = this.drawn(nowMs);
    change();
    this.#offsets = [];
    this.#offsetsAt = nowMs;
    const target = this.drawn(nowMs);
    this.#offsets = this.#entity.shape.fields.map(({ codec }, at) =>
      mix(codec, target[at], picture[at], (leaf, from, to = from) => leaf.difference!(from, to)),
    );
  }

  #replay(inputs: readonly Input[]): void {
    this.#values = this.#before = [...this.#entity.values];
    this.#drafts = [];
    for (const input of inputs) if (input.number > this.#entity.input) this.#run(input);
  }

  #run(input: Input): void {
    this.#before = this.#values;
    this.#values = [...this.#values];
    this.#drafts = [];
    this.#step(this.state, this.#inputShape.toFields(input.values));
    this.#drafts.forEach((draft, at) => {
      if (!draft || sameValue(draft, this.#values[at])) return;
      this.#values[at] = draft;
      this.#written.add(at);
    });
    this.#drafts = [];
  }
}
