import { BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import type { ReadonlyEntity } from "../../world/frame.ts";
import { writeEntity } from "./layout.ts";

/** Where an encoding lies, and what it is of. */
interface Place {
  generation: number;
  /** With the type, since a seat shares its id, and a slot outlives its entity. */
  id: number;
  type: number;
  mask: number;
  start: number;
  bits: number;
}

/** The latest encoding of each entity in this frame, so that peers who need the same share it. */
export class EncodedEntities {
  readonly bits: BitWriter = new BitWriter();
  readonly #schema: Schema;
  /** By slot. */
  readonly #places: Place[] = [];
  #generation: number = 1;

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  clear(): void {
    this.#generation++;
    this.bits.reset();
  }

  placeOf(entity: ReadonlyEntity, mask: number): Readonly<Place> {
    const { id, slot, shape } = entity;
    const places = this.#places;
    while (places.length <= slot) {
      places.push({ generation: 0, id: 0, type: 0, mask: 0, start: 0, bits: 0 });
    }
    const place = places[slot]!;
    const isOfEntity = place.id === id && place.type === shape.index;
    if (place.generation === this.#generation && isOfEntity && place.mask === mask) return place;

    const { bits } = this;
    place.generation = this.#generation;
    place.id = id;
    place.type = shape.index;
    place.mask = mask;
    place.start = bits.bitLength;
    writeEntity(bits, this.#schema, entity, mask);
    place.bits = bits.bitLength - place.start;
    bits.align();
    return place;
  }
}
