// Chooses and writes a predicted entry. docs/protocol.md describes it under "Predicted entries".
import type { BitWriter } from "@rask/protocol-codec";
import { bitsFor, clamp } from "../../definition/field-codec.ts";
import type { Shape } from "../../definition/shape.ts";
import type { ReadonlyEntity } from "../../world/frame.ts";
import { fieldBitsOf, writeField } from "../plain/entry-writing.ts";
import { codeBits, MAX_ORDER, unsigned, writeCode } from "./codes.ts";
import { continued, ORDER_UNIT, shortest, type Tracks } from "./tracks.ts";
import type { Versions } from "./versions.ts";

/** One way to write an entry. It is valid until the next is planned. */
export class Plan {
  /** The fields that are predicted to move on. With none, all are predicted to hold. */
  moving: number = 0;
  /** The fields that are written. */
  mask: number = 0;
  order: number = 0;
  /** It has order 0 and no fields but the moving ones, which takes one bit to say. */
  isUsual: boolean = false;
  /** Against a plain entry without its type. */
  savedBits: number = 0;
  /** The first `count` are those of the written tracks. */
  readonly differences: number[] = [];
  count: number = 0;

  bitsAt(order: number): number {
    let bits = 0;
    for (let at = 0; at < this.count; at++) bits += codeBits(this.differences[at]!, order);
    return bits;
  }

  /** Takes the order and the mode that make it shortest, and returns its length. */
  settle(flagCount: number): number {
    const isSteady = this.mask === this.moving;
    this.isUsual = isSteady;
    this.order = 0;
    let best = isSteady ? 1 + this.bitsAt(this.order) : Infinity;
    // No other mode is shorter.
    if (best <= 5 + 2 * this.count) return best;

    let width = 0;
    for (let at = 0; at < this.count; at++) width += bitsFor(this.differences[at]!);
    const first = isSteady ? 1 : 0;
    const lowest = clamp(
      Math.floor((width / (this.count || 1) - 1) / ORDER_UNIT),
      first,
      MAX_UNITS - 1,
    );
    // Among close ids, an entry that is not usual takes one bit more.
    let modeBits = isSteady ? 3 : 4;
    for (let flag = 0; !isSteady && flag < flagCount; flag++)
      modeBits += ~(this.moving >> flag) & 1;
    for (let units = lowest; units <= lowest + 1; units++) {
      const bits = modeBits + codeBits(units - first, 0) + this.bitsAt(units * ORDER_UNIT);
      if (bits >= best) continue;
      best = bits;
      this.order = units * ORDER_UNIT;
      this.isUsual = false;
    }
    return best;
  }
}

const MAX_UNITS = MAX_ORDER / ORDER_UNIT;

export class Predictor {
  readonly #continuing: Plan = new Plan();
  readonly #holding: Plan = new Plan();

  /** The shorter of going on and holding, or undefined if the base is no longer kept. */
  plan(
    shape: Shape,
    tracks: Tracks,
    versions: Versions,
    mask: number,
    age: number,
    base: number,
    before: number,
  ): Plan | undefined {
    const { numbers: steps, newest } = versions;
    const baseAt = versions.find(base);
    if (baseAt < 0) return undefined;
    const beforeAt = before > 0 ? versions.find(before) : -1;
    const moving = beforeAt < 0 ? 0 : tracks.movingOf(steps, baseAt, beforeAt);
    const [continuing, holding] = [this.#continuing, this.#holding];
    continuing.moving = moving;
    continuing.mask = mask | moving;
    holding.mask = mask;
    continuing.count = holding.count = 0;

    let plainBits = 1 + shape.flagCount;
    for (let track = 0; track < tracks.scales.length; track++) {
      const flagBit = tracks.flagBits[track]!;
      if (!((mask | moving) & flagBit)) continue;
      const { count } = tracks.scales[track]!;
      const now = steps[newest + track]!;
      let from = steps[baseAt + track]!;
      if (mask & flagBit) {
        plainBits += bitsFor(count - 1);
        holding.differences[holding.count++] = unsigned(shortest(now - from, count));
      }
      if (moving & flagBit)
        from = continued(from, steps[beforeAt + track]!, age, base - before, count);
      continuing.differences[continuing.count++] = unsigned(shortest(now - from, count));
    }

    const continuingBits = moving ? continuing.settle(shape.flagCount) : Infinity;
    const mayHold = continuingBits > 5 + shape.flagCount + holding.count;
    const holdingBits = mayHold ? holding.settle(shape.flagCount) : Infinity;
    const plan = holdingBits < continuingBits ? holding : continuing;
    plan.savedBits = plainBits - Math.min(holdingBits, continuingBits);
    return plan;
  }

  write(
    writer: BitWriter,
    entity: ReadonlyEntity,
    { starts }: Tracks,
    plan: Plan,
    base: number,
  ): void {
    const { fields, flagCount } = entity.shape;
    const { moving, mask, order, differences } = plan;
    writer.bool(plan.isUsual);
    if (!plan.isUsual) {
      const isSteady = mask === moving;
      writer.bool(isSteady);
      if (!isSteady) writer.bool(moving === 0);
      writeCode(writer, order / ORDER_UNIT - (isSteady ? 1 : 0), 0);
      for (let flag = 0; !isSteady && flag < flagCount; flag++) {
        if (!(moving & (1 << flag))) writer.uint((mask >> flag) & 1, 1);
      }
    }
    for (let field = 0, next = 0; field < fields.length; field++) {
      if (!(mask & (1 << fields[field]!.flag))) continue;
      const end = next + starts[field + 1]! - starts[field]!;
      if (end === next) writeField(writer, entity, field, base);
      while (next < end) writeCode(writer, differences[next++]!, order);
    }
  }

  /** What `write` takes for each field. */
  fieldBitsOf(entity: ReadonlyEntity, { starts }: Tracks, plan: Plan, base: number): number[] {
    const { mask, order, differences } = plan;
    let next = 0;
    return fieldBitsOf(entity, mask, base).map((plainBits, field) => {
      const trackCount = starts[field + 1]! - starts[field]!;
      if (trackCount === 0 || !(mask & (1 << entity.shape.fields[field]!.flag))) return plainBits;
      const own = differences.slice(next, (next += trackCount));
      return own.reduce((bits, difference) => bits + codeBits(difference, order), 0);
    });
  }
}
