import type { Shape } from "../definition/shape.ts";
import { mix } from "../definition/values.ts";

/** The time in which a correction's remainder shrinks to about a third. */
const EASE_MS = 100;
/** After this, less than a thousandth is left. */
const OVER_MS = 7 * EASE_MS;

/** Lets a picture glide to where it should be, instead of jumping there. */
export class Easing {
  /** How far the picture was from its target at `#startMs`. */
  #offsets: unknown[] = [];
  #startMs: number = -Infinity;

  isOver(nowMs: number): boolean {
    return nowMs - this.#startMs > OVER_MS;
  }

  /** Nothing glides across a teleport. */
  retarget(
    shape: Shape,
    before: readonly unknown[],
    target: readonly unknown[],
    nowMs: number,
  ): void {
    const picture = this.apply(shape, before, nowMs);
    let isOff = false;
    this.#offsets = shape.fields.map(({ codec }, at) =>
      mix(codec, target[at], picture[at], (leaf, from, to = from) => {
        isOff ||= from !== to;
        return leaf.difference!(from, to);
      }),
    );
    this.#startMs = isOff && picture[shape.jumps] === target[shape.jumps] ? nowMs : -Infinity;
  }

  apply(shape: Shape, target: readonly unknown[], nowMs: number): readonly unknown[] {
    if (this.isOver(nowMs)) return target;
    const left = Math.exp((this.#startMs - nowMs) / EASE_MS);
    return shape.fields.map(({ codec }, at) =>
      mix(codec, target[at], this.#offsets[at], (_, number, off = 0) => number + off * left),
    );
  }
}
