import { clamp, exposed, sameValue } from "../definition/field-codec.ts";
import type { Fields, Shape } from "../definition/shape.ts";
import type { Input } from "../format/uplink.ts";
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
  #steppedAt: number = -Infinity;
  /** How far the picture was from the prediction at `#offsetsAt`. */
  #offsets: number[] = [];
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
        get: () => exposed(this.#values[at]),
        set: (value: unknown) => {
          this.#values[at] = codec.store(value);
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
    return shape.fields.map(({ codec }, at) =>
      codec.difference
        ? (blended[at] as number) + (this.#offsets[at] ?? 0) * left
        : this.#values[at],
    );
  }

  #keepPicture(nowMs: number, change: () => void): void {
    const picture = this.drawn(nowMs);
    change();
    this.#offsets = [];
    this.#offsetsAt = nowMs;
    const target = this.drawn(nowMs);
    this.#offsets = this.#entity.shape.fields.map(
      ({ codec }, at) => codec.difference?.(target[at], picture[at]) ?? 0,
    );
  }

  #replay(inputs: readonly Input[]): void {
    this.#values = this.#before = [...this.#entity.values];
    for (const input of inputs) if (input.number > this.#entity.input) this.#run(input);
  }

  #run(input: Input): void {
    this.#before = this.#values;
    this.#values = [...this.#values];
    this.#step(this.state, this.#inputShape.toFields(input.values));
  }
}
