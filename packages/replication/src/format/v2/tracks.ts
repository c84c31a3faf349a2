// What both ends must work out alike. docs/protocol.md describes it under "Predicted entries".
import type { FieldCodec, Scale } from "../../definition/field-codec.ts";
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
  /** By track, the fields that are taken to move when it does. */
  readonly #kin: number[];

  constructor(shape: Shape) {
    for (const { codec, flag } of shape.fields) {
      // A seat shares its id with a player's own state, and a predicted entry names no type.
      const scales = shape.index === SEAT_TYPE ? [] : scalesOf(codec);
      for (const scale of scales.every((each) => each && each.count > FEW_STEPS) ? scales : []) {
        this.scales.push(scale!);
        this.flagBits.push(1 << flag);
      }
      this.starts.push(this.scales.length);
    }
    // Where `x` moves, `y` is rarely still for long. A hidden field must not show in the others' bits.
    const publicBits = this.flagBits.map((bit) => bit & shape.publicMask);
    this.#kin = this.scales.map(({ count }, track) =>
      publicBits[track]
        ? publicBits.reduce(
            (mask, bit, at) => (this.scales[at]!.count === count ? mask | bit : mask),
            0,
          )
        : 0,
    );
  }

  /** The public fields whose steps differ between two versions, and those with as many steps as these. */
  movingOf(steps: readonly number[], baseAt: number, beforeAt: number): number {
    const kin = this.#kin;
    let mask = 0;
    for (let track = 0; track < kin.length; track++) {
      if (steps[baseAt + track] !== steps[beforeAt + track]) mask |= kin[track]!;
    }
    return mask;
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

/** An entry that names its order gives it in these units. */
export const ORDER_UNIT = 2;
