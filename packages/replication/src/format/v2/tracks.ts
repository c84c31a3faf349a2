// What both ends must work out alike. docs/protocol.md describes it under "Predicted entries".
import { bitsFor, type FieldCodec, type Scale } from "../../definition/field-codec.ts";
import { SEAT_TYPE } from "../../definition/schema.ts";
import type { Shape } from "../../definition/shape.ts";
import type { Fields } from "../../definition/values.ts";

/** A number with no more steps than this is as short as a difference. */
const FEW_STEPS = 16;

/** The numbers of one type of entity that travel as differences. Each is a track. */
export class Tracks {
  readonly scales: Scale[] = [];
  /** By track, the bit of its field in a mask. */
  readonly flagBits: number[] = [];
  /** By field, its first track, and at the end their count. A field that is sent whole has none. */
  readonly starts: number[] = [0];
  readonly #shape: Shape;

  constructor(shape: Shape) {
    this.#shape = shape;
    for (const { codec, flag } of shape.fields) {
      // A seat shares its id with a player's own state, and a predicted entry names no type.
      const scales = shape.index === SEAT_TYPE ? [] : scalesOf(codec);
      for (const scale of scales.every((each) => each && each.count > FEW_STEPS) ? scales : []) {
        this.scales.push(scale!);
        this.flagBits.push(1 << flag);
      }
      this.starts.push(this.scales.length);
    }
  }

  /** The mask of the public fields whose steps differ between two versions. */
  movingOf(steps: readonly number[], baseAt: number, beforeAt: number): number {
    const { flagBits } = this;
    let mask = 0;
    for (let track = 0; track < flagBits.length; track++) {
      if (steps[baseAt + track] !== steps[beforeAt + track]) mask |= flagBits[track]!;
    }
    return mask & this.#shape.publicMask;
  }
}

function scalesOf({ nesting, scale }: FieldCodec): (Scale | undefined)[] {
  if (nesting?.kind !== "struct") return [nesting ? undefined : scale];
  return nesting.members.flatMap(([, member]) => scalesOf(member));
}

/** Puts the steps of a field's value at `at`, and returns where they end. */
export function putSteps(codec: FieldCodec, value: unknown, steps: number[], at: number): number {
  if (codec.nesting?.kind !== "struct") steps[at++] = codec.scale!.stepOf(value);
  else {
    for (const [name, member] of codec.nesting.members) {
      at = putSteps(member, (value as Fields)[name], steps, at);
    }
  }
  return at;
}

/** The shorter way round a scale. Every scale is taken as a circle, so any difference gives a step. */
export function shortest(difference: number, count: number): number {
  if (2 * difference < count && 2 * difference >= -count) return difference;
  return difference - count * Math.floor(difference / count + 0.5);
}

/** Where a track would be if it went on as it did in the `span` frames before its base. */
export function continued(
  base: number,
  before: number,
  age: number,
  span: number,
  count: number,
): number {
  return base + Math.round((shortest(base - before, count) * age) / span);
}

/** The order of an entry that names none. Predictions stray further as their base gets older. */
export function usualOrder(age: number): number {
  return (bitsFor(age) - 1) >> 1;
}

/** An entry that names its order gives it in these units, in a code of the next order. */
export const ORDER_UNIT = 2;
export const ORDER_ORDER = 1;
