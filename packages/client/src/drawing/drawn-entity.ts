import {
  type Body,
  exposed,
  type Fields,
  mix,
  type Prediction,
  type ReplicaEntity,
  type Shape,
  type Span,
} from "@rask/replication/internal-client";
import { CATCH_UP_SPEED } from "./drawn-clock.ts";
import { DRAWN, type DrawnType } from "./drawn-type.ts";
import type { Moment } from "./picture-time.ts";

const TURN = 2 * Math.PI;

/** An entity in the picture. Bringing it up to a moment makes no objects, unless it is predicted. */
export class DrawnEntity implements Span {
  readonly type: DrawnType;
  /** What game code holds. */
  readonly handle: Fields;
  /** By index, its type's smooth fields. */
  readonly numbers: Float64Array;
  entity: ReplicaEntity | undefined;
  /** While a prediction draws it. */
  predicted: readonly [Prediction, Body] | undefined = undefined;
  id: number;
  /** Its place on the timeline: not yet reached, reached, or passed. */
  phase: "coming" | "here" | "over" = "coming";
  /** Its key in the map, while it is there. */
  shownAs: number | undefined = undefined;
  from: readonly unknown[] = [];
  to: readonly unknown[] = [];
  share: number = 0;
  tick: number = 0;
  #first: { readonly tick: number; readonly atMs: number } | undefined = undefined;
  /** By index, what structs were last read as. */
  readonly #structs: unknown[] = [];
  readonly #slide = (codec: Shape["fields"][number]["codec"], from: number, to = from): number =>
    from + codec.difference!(from, to) * this.share;

  constructor(type: DrawnType, id: number, entity: ReplicaEntity | undefined) {
    this.type = type;
    this.id = id;
    this.entity = entity;
    this.numbers = new Float64Array(type.shape.fields.length);
    this.handle = Object.defineProperties(
      Object.defineProperty({}, DRAWN, { value: this }),
      type.accessors,
    );
    // Deep proxies, such as Vue's, leave such an object unwrapped.
    Object.preventExtensions(this);
  }

  get owner(): number | undefined {
    return (this.entity ?? this.predicted?.[1])?.owner;
  }

  /** The timeline has come to its spawn. */
  reach(tick: number, atMs: number): void {
    if (this.phase !== "coming") return;
    this.phase = "here";
    this.#first = { tick, atMs };
  }

  read(at: number): unknown {
    const { codec } = this.type.shape.fields[at]!;
    const structs = this.#structs;
    const value = mix(codec, this.from[at], this.to[at], this.#slide, structs[at]);
    if (codec.nesting) structs[at] = value;
    return exposed(value);
  }

  update(moment: Moment): void {
    const { predicted, type, numbers } = this;
    if (predicted) {
      const [prediction, body] = predicted;
      this.#stand(prediction.drawn(body, moment.nowMs) ?? body.before ?? this.from);
    } else this.#followTimeline(this.entity!, moment);
    for (const at of type.smooth) {
      const from = this.from[at] as number;
      const way = (this.to[at] as number) - from;
      const isAngle = type.shape.fields[at]!.spec.kind === "angle";
      numbers[at] = from + (isAngle ? way - TURN * Math.round(way / TURN) : way) * this.share;
    }
  }

  #stand(values: readonly unknown[]): void {
    this.from = this.to = values;
    this.share = 0;
  }

  #followTimeline(entity: ReplicaEntity, moment: Moment): void {
    const { type } = this;
    const { shape } = entity;
    this.tick = moment.tick;
    if (type.extrapolateMs > 0) this.#goAhead(moment);
    type.replica.timelineOf(entity).seek(this, entity.alive ? moment.newest : -1);
    if (this.from[shape.jumps] !== this.to[shape.jumps]) this.share = 0;
    if (shape.fit !== "same") this.#adapt(shape);
  }

  /** From the server's definition to the page's. */
  #adapt(shape: Shape): void {
    const fields = shape.toFields(shape.blend(this.from, this.to, this.share));
    this.#stand(this.type.shape.fields.map(({ name }) => fields[name]));
  }

  #goAhead({ tick, late, nowMs, tickMs, expectsNews }: Moment): void {
    const most = this.type.extrapolateMs / tickMs;
    // Silence may also mean that all has come to rest, so without inputs the guess is taken back.
    const ahead = Math.min(late, expectsNews ? most : Math.max(0, Math.min(most, 2 * most - late)));
    const first = this.#first;
    // One that has only just appeared must not skip its start.
    const reached = first
      ? first.tick + (CATCH_UP_SPEED * (nowMs - first.atMs)) / tickMs
      : Infinity;
    this.tick = Math.max(tick, Math.min(tick + ahead, reached));
  }
}
