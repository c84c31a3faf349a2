import { BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import type { ReadonlyEntity } from "../../world/frame.ts";
import { WHOLE } from "../downlink.ts";
import { writeEntity } from "../plain/entry-writing.ts";

/** Where an encoding lies, and what it is of. */
interface Place {
  generation: number;
  /** With the type, since a seat shares its id, and a slot outlives its entity. */
  id: number;
  type: number;
  mask: number;
  base: number;
  start: number;
  bits: number;
  /** As it is sent in pieces, once it has been asked for. */
  version: Uint8Array | undefined;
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

  placeOf(entity: ReadonlyEntity, mask: number, peersBase: number): Place {
    const { id, slot, shape } = entity;
    const places = this.#places;
    // Only the change of a nested field depends on what the peer has.
    const base = mask & shape.nestedMask && !(mask & WHOLE) ? peersBase : 0;
    while (places.length <= slot) {
      places.push({
        generation: 0,
        id: 0,
        type: 0,
        mask: 0,
        base: 0,
        start: 0,
        bits: 0,
        version: undefined,
      });
    }
    const place = places[slot]!;
    const isOfEntity = place.id === id && place.type === shape.index;
    const isOfChange = place.mask === mask && place.base === base;
    if (place.generation === this.#generation && isOfEntity && isOfChange) return place;

    const { bits } = this;
    place.generation = this.#generation;
    place.id = id;
    place.type = shape.index;
    place.mask = mask;
    place.base = base;
    place.version = undefined;
    place.start = bits.bitLength;
    writeEntity(bits, this.#schema, entity, mask, base);
    place.bits = bits.bitLength - place.start;
    bits.align();
    return place;
  }

  /** The tick and the entity, in bytes of their own. */
  versionAt(place: Place, tick: number): Uint8Array {
    if (place.version) return place.version;
    const writer = new BitWriter();
    writer.varUint(tick);
    writer.append(this.bits, place.start, place.bits);
    return (place.version = writer.finish());
  }
}
