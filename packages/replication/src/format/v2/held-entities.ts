import type { BitReader } from "@rask/protocol-codec";
import type { FieldCodec } from "../../definition/field-codec.ts";
import { malformed } from "../../definition/game-error.ts";
import type { Schema } from "../../definition/schema.ts";
import type { Shape } from "../../definition/shape.ts";
import type { Fields } from "../../definition/values.ts";
import type { EntityUpdate, NestedChange } from "../downlink.ts";
import { readField } from "../plain/entry-reading.ts";
import { sharing } from "../plain/nested-reading.ts";
import { MAX_ORDER, readCode, readSigned } from "./codes.ts";
import { continued, ORDER_UNIT, putSteps, Tracks } from "./tracks.ts";
import { Versions } from "./versions.ts";

class Held extends Versions {
  readonly shape: Shape;

  constructor(shape: Shape, trackCount: number) {
    super(trackCount);
    this.shape = shape;
  }
}

/** The recent versions of a client's entities, and the reading of entries that are predicted from them. */
export class HeldEntities {
  /** By type. */
  readonly #tracks: readonly Tracks[];
  /** By id, those that have tracks. */
  readonly #held: Map<number, Held> = new Map();

  constructor(schema: Schema) {
    this.#tracks = schema.types.map((shape) => new Tracks(shape));
  }

  /** Notes what a plain entry says. */
  add({ id, shape, whole, values }: EntityUpdate, frame: number): void {
    const { scales, starts } = this.#tracks[shape.index]!;
    if (scales.length === 0) return;
    if (!values) return void this.#held.delete(id);
    let held = this.#held.get(id);
    if (held?.shape !== shape) {
      if (!whole) return;
      this.#held.set(id, (held = new Held(shape, scales.length)));
    }
    const { numbers: steps } = held;
    const newest = held.add(frame);
    shape.fields.forEach(({ codec }, field) => {
      const at = newest + starts[field]!;
      let value = values[field];
      if (value === undefined || starts[field] === starts[field + 1]) return;
      if (codec.nesting)
        value = (value as NestedChange).patch(whole ? undefined : valueAt(codec, steps, at), 0);
      putSteps(codec, value, steps, at);
      // A patch is good for one use.
      if (codec.nesting) values[field] = updateAt(codec, steps, at);
    });
  }

  /** Reads an entry after its first bit, `isUsual`. */
  readPredicted(
    reader: BitReader,
    id: number,
    frame: number,
    age: number,
    span: number,
    isUsual: boolean,
  ): EntityUpdate {
    const versions = this.#held.get(id) ?? malformed("entity");
    const { shape } = versions;
    const tracks = this.#tracks[shape.index]!;
    const { fields, flagCount } = shape;
    const isSteady = isUsual || reader.bool();
    const holds = !isSteady && reader.bool();
    const order = isUsual ? 0 : (readCode(reader, 0) + (isSteady ? 1 : 0)) * ORDER_UNIT;

    const { numbers: steps } = versions;
    const newest = versions.add(frame);
    const baseAt = versions.find(frame - age);
    const beforeAt = holds ? baseAt : versions.find(frame - age - span);
    if (beforeAt < 0 || order > MAX_ORDER) malformed("prediction");
    const moving = tracks.movingOf(steps, baseAt, beforeAt);
    let mask = moving;
    for (let flag = 0; !isSteady && flag < flagCount; flag++) {
      if (!(moving & (1 << flag)) && reader.bool()) mask |= 1 << flag;
    }

    const values = new Array<unknown>(fields.length);
    for (let field = 0; field < fields.length; field++) {
      const { codec, flag } = fields[field]!;
      const [start, end] = [tracks.starts[field]!, tracks.starts[field + 1]!];
      values[field] = undefined;
      if (!(mask & (1 << flag))) continue;
      for (let track = start; track < end; track++) {
        const { count } = tracks.scales[track]!;
        let step = steps[baseAt + track]!;
        if (moving & (1 << flag))
          step = continued(step, steps[beforeAt + track]!, age, span, count);
        step += readSigned(reader, order);
        steps[newest + track] = step >= 0 && step < count ? step : ((step % count) + count) % count;
      }
      values[field] =
        start < end ? updateAt(codec, steps, newest + start) : readField(reader, codec);
    }
    return { id, shape, whole: false, owner: undefined, values };
  }
}

function valueAt(codec: FieldCodec, steps: readonly number[], at: number): unknown {
  const next = ({ nesting, scale }: FieldCodec): unknown => {
    if (nesting?.kind !== "struct") return scale!.valueAt(steps[at++]!);
    const fields: Fields = {};
    for (const [name, member] of nesting.members) fields[name] = next(member);
    return fields;
  };
  return next(codec);
}

/** What stands for a field in an `EntityUpdate`. */
function updateAt(codec: FieldCodec, steps: readonly number[], at: number): unknown {
  if (!codec.nesting) return codec.scale!.valueAt(steps[at]!);
  const value = valueAt(codec, steps, at);
  return { revision: undefined, patch: (old: unknown) => sharing(codec, old, value) };
}
