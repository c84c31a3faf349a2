import {
  type Body,
  exposed,
  type Fields,
  mix,
  type Prediction,
  PRINTABLE,
  type Replica,
  type ReplicaEntity,
  type Shape,
  type Span,
} from "@rask/replication/internal-client";
import { CATCH_UP_SPEED } from "./drawn-clock.ts";

type Field = Shape["fields"][number];

/** The moment that all drawn entities show. It stands still while game code runs. */
export interface Moment {
  /** Another for each moment. */
  number: number;
  nowMs: number;
  tick: number;
  /** The tick of the newest news, and by how many ticks the next is overdue. */
  newest: number;
  late: number;
  /** The server is being sent inputs, so it sends news in every frame. */
  expectsNews: boolean;
}

/** What the drawn entities of one type share. */
export interface DrawnType {
  readonly name: string;
  readonly map: Map<number, Fields>;
  readonly accessors: PropertyDescriptorMap;
  readonly extrapolateTicks: number;
  readonly tickMs: number;
  readonly replica: Replica;
  now(): Moment;
}

const DRAWN = /* @__PURE__ */ Symbol("drawn");
type Handle = Fields & { readonly [DRAWN]: DrawnEntity };

/** An entity in the picture. Its fields are worked out as they are read, so a frame makes no objects. */
export class DrawnEntity implements Span {
  readonly type: DrawnType;
  /** What game code holds. */
  readonly handle: Fields;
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
  #firstTick: number = -Infinity;
  #firstMs: number = 0;
  #soughtIn: number = -1;
  /** Only if the server's definition of it is not the page's. */
  #adapted: Fields | undefined = undefined;
  /** By index, what structs were last read as. */
  readonly #structs: unknown[] = [];
  readonly #slide = (codec: Field["codec"], from: number, to: number = from): number =>
    from + codec.difference!(from, to) * this.share;

  constructor(type: DrawnType, id: number, entity: ReplicaEntity | undefined) {
    this.type = type;
    this.id = id;
    this.entity = entity;
    this.handle = Object.defineProperties(
      Object.defineProperty({}, DRAWN, { value: this }),
      type.accessors,
    );
    // Deep proxies, such as Vue's, leave such an object unwrapped.
    Object.preventExtensions(this);
  }

  /** The timeline has come to its spawn. */
  reach(tick: number, nowMs: number): void {
    if (this.phase !== "coming") return;
    this.phase = "here";
    this.#firstTick = tick;
    this.#firstMs = nowMs;
  }

  read({ name, codec }: Field, at: number): unknown {
    if (!this.seek()) return this.#adapted![name];
    if (!codec.nesting)
      return codec.difference
        ? mix(codec, this.from[at], this.to[at], this.#slide)
        : exposed(this.from[at]);
    return exposed(
      (this.#structs[at] = mix(codec, this.from[at], this.to[at], this.#slide, this.#structs[at])),
    );
  }

  /** Returns whether `from` and `to` hold the page's own fields. */
  seek(): boolean {
    const moment = this.type.now();
    if (this.#soughtIn !== moment.number) this.#seekIn(moment);
    return !this.#adapted;
  }

  #seekIn(moment: Moment): void {
    const { entity, predicted, type } = this;
    this.#soughtIn = moment.number;
    // What has gone from the picture stays as it was last seen.
    if (this.phase === "over" && this.from.length > 0) return;
    if (predicted || !entity) {
      this.from = this.to =
        predicted?.[0].drawn(predicted[1], moment.nowMs) ?? predicted?.[1].before ?? this.from;
      this.share = 0;
      return;
    }
    const { shape } = entity;
    const tick = type.extrapolateTicks > 0 ? this.#tickAhead(moment) : moment.tick;
    type.replica.timelineOf(entity).seek(this, tick, entity.alive ? moment.newest : -1);
    if (this.from[shape.jumps] !== this.to[shape.jumps]) this.share = 0;
    this.#adapted =
      shape.fit === "same"
        ? undefined
        : shape.toFields(shape.blend(this.from, this.to, this.share));
  }

  #tickAhead({ tick, late, nowMs, expectsNews }: Moment): number {
    const { extrapolateTicks: most, tickMs } = this.type;
    // Silence may also mean that all has come to rest, so without inputs the guess is taken back.
    const ahead = Math.min(late, expectsNews ? most : Math.max(0, Math.min(most, 2 * most - late)));
    const sinceFirst = this.#firstTick + (CATCH_UP_SPEED * (nowMs - this.#firstMs)) / tickMs;
    return this.#firstTick === -Infinity
      ? tick + ahead
      : Math.max(tick, Math.min(tick + ahead, sinceFirst));
  }
}

/** Own properties, so that a handle spreads. All of a type share them, and so one layout. */
export function accessorsOf({ fields, jumps }: Shape): PropertyDescriptorMap {
  const accessors: PropertyDescriptorMap = {
    ...PRINTABLE,
    id: {
      get(this: Handle): number {
        return this[DRAWN].id;
      },
    },
    owner: {
      get(this: Handle): number | undefined {
        const { entity, predicted } = this[DRAWN];
        return (entity ?? predicted?.[1])?.owner;
      },
    },
  };
  fields.forEach((field, at) => {
    function get(this: Handle): unknown {
      return this[DRAWN].read(field, at);
    }
    // The most common case by itself, so that the engine can inline it and box no number.
    function getStraight(this: Handle): unknown {
      const drawn = this[DRAWN];
      const from = drawn.seek() ? drawn.from[at] : undefined;
      if (typeof from !== "number") return drawn.read(field, at);
      return from + (((drawn.to[at] as number | undefined) ?? from) - from) * drawn.share;
    }
    const isStraight = field.codec.difference && field.spec.kind !== "angle";
    if (at !== jumps)
      accessors[field.name] = { enumerable: true, get: isStraight ? getStraight : get };
  });
  return accessors;
}
