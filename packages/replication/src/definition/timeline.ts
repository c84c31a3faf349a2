import type { Shape } from "./shape.ts";

/** Where a moment lies between two samples. One that is sought again makes no garbage. */
export interface Span {
  /** The moment. It is no argument, since the engine would box it. */
  tick: number;
  /** What does not move smoothly is as in this. */
  from: readonly unknown[];
  to: readonly unknown[];
  /** Of the way between them. It is negative to go on beyond `from`, away from `to`. */
  share: number;
}

/** An entity's recent values, by tick. Interpolation and rewinding read it alike. */
export class Timeline {
  readonly #samples: { tick: number; values: readonly unknown[] }[] = [];

  /** Adds values for `tick`. Those before them stayed as they were until `restedUntil`. */
  add(tick: number, values: readonly unknown[], restedUntil: number, keepFrom: number): void {
    const samples = this.#samples;
    const newest = samples.at(-1);
    if (newest && restedUntil > newest.tick && restedUntil < tick) {
      samples.push({ tick: restedUntil, values: newest.values });
    }
    samples.push({ tick, values });
    // The count bounds a peer whose ticks stand still or leap ahead.
    while (samples.length > 1024 || (samples.length > 1 && samples[1]!.tick <= keepFrom)) {
      samples.shift();
    }
  }

  /** The values at a moment. Outside the samples, the nearest one stands. */
  at(shape: Shape, tick: number): readonly unknown[] | undefined {
    const samples = this.#samples;
    const next = samples.findIndex((sample) => sample.tick > tick);
    if (next <= 0) return samples.at(next)?.values;
    const [from, to] = [samples[next - 1]!, samples[next]!];
    return shape.blend(from.values, to.values, (tick - from.tick) / (to.tick - from.tick));
  }

  /** Like `at`. Beyond its last sample it goes on straight, if that is of the tick `goesOnFrom`. */
  seek(span: Span, goesOnFrom: number): void {
    const { tick } = span;
    const samples = this.#samples;
    let at = 0;
    while (at + 1 < samples.length && samples[at + 1]!.tick <= tick) at++;
    const from = samples[at]!;
    const before = from.tick === goesOnFrom && at > 0 ? samples[at - 1]! : from;
    const to = at + 1 < samples.length ? samples[at + 1]! : before;
    span.from = from.values;
    span.to = to.values;
    span.share =
      tick > from.tick && to.tick !== from.tick ? (tick - from.tick) / (to.tick - from.tick) : 0;
  }
}
