import {
  entityMap,
  type Fields,
  PRINTABLE,
  type Replica,
  type Shape,
} from "@rask/replication/internal-client";
import type { Moment, PictureTime } from "./picture-time.ts";

export const DRAWN = /* @__PURE__ */ Symbol("drawn");

/** What is behind a drawn entity's handle. */
interface Source {
  readonly id: number;
  readonly owner: number | undefined;
  readonly type: DrawnType;
  readonly numbers: Float64Array;
  update(moment: Moment): void;
  read(at: number): unknown;
}

type Handle = Fields & { readonly [DRAWN]: Source };

/** The drawn entities of one type. The first field that is read in a moment brings them all up to it. */
export class DrawnType {
  /** The page's own. */
  readonly shape: Shape;
  readonly map: Map<number, Fields> = entityMap();
  /** Own properties, so that a handle spreads. All of a type share them, and so one layout. */
  readonly accessors: PropertyDescriptorMap;
  /** The indexes of the fields that move smoothly and are always a number. */
  readonly smooth: readonly number[];
  readonly extrapolateMs: number;
  readonly replica: Replica;
  readonly #time: PictureTime;
  #updatedIn: number = -1;

  constructor(shape: Shape, extrapolateMs: number, replica: Replica, time: PictureTime) {
    this.shape = shape;
    this.smooth = shape.fields.flatMap(({ codec, spec }, at) =>
      codec.difference && !spec.private && !spec.groupOnly ? at : [],
    );
    this.accessors = accessorsOf(shape, this.smooth);
    this.extrapolateMs = extrapolateMs;
    this.replica = replica;
    this.#time = time;
  }

  refresh(): void {
    const moment = this.#time.now();
    if (moment.number !== this.#updatedIn) this.#updateAll(moment);
  }

  #updateAll(moment: Moment): void {
    this.#updatedIn = moment.number;
    for (const handle of this.map.values()) (handle as Handle)[DRAWN].update(moment);
  }
}

function accessorsOf({ fields, jumps }: Shape, smooth: readonly number[]): PropertyDescriptorMap {
  const accessors: PropertyDescriptorMap = { ...PRINTABLE };
  for (const name of ["id", "owner"] as const) {
    accessors[name] = {
      get(this: Handle): unknown {
        return this[DRAWN][name];
      },
    };
  }
  fields.forEach(({ name }, at) => {
    function getAny(this: Handle): unknown {
      this[DRAWN].type.refresh();
      return this[DRAWN].read(at);
    }
    // By itself and small, so that the engine inlines it and boxes no number.
    function getNumber(this: Handle): number | undefined {
      const source = this[DRAWN];
      source.type.refresh();
      return source.numbers[at];
    }
    if (at !== jumps)
      accessors[name] = { enumerable: true, get: smooth.includes(at) ? getNumber : getAny };
  });
  return accessors;
}
