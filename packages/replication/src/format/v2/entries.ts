import { BitWriter } from "@rask/protocol-codec";
import type { Schema } from "../../definition/schema.ts";
import type { Frame, ReadonlyEntity } from "../../world/frame.ts";
import { type PieceHead, WHOLE } from "../downlink.ts";
import { fieldBitsOf, MAX_ENTRY_BITS, writeEntity, writePiece } from "../plain/entry-writing.ts";
import type { EntryCost } from "../state-format.ts";
import { Predictor } from "./predictor.ts";
import { putSteps, Tracks } from "./tracks.ts";
import { MAX_AGE, Versions } from "./versions.ts";

/** One entity's bits, without its id. They lie in `Entries.bits`. */
export interface Entry {
  readonly id: number;
  /** The frames that it is predicted from. A plain entry has neither, and one that holds no `before`. */
  readonly base: number;
  readonly before: number;
  /** Its first bit, if it is predicted. */
  readonly isUsual: boolean;
  readonly start: number;
  readonly bits: number;
}

/** An entry, and what it answers. */
interface Cached extends Entry {
  readonly mask: number;
  readonly givenBase: number;
  readonly givenBefore: number;
  readonly next: Cached | undefined;
  /** As it is sent in pieces, once it has been asked for. */
  version: Uint8Array | undefined;
  /** Only a profile asks for it. */
  cost?: EntryCost;
}

/** What is kept of an entity that has been sent. Its size does not depend on any peer. */
interface Past {
  readonly entity: ReadonlyEntity;
  versions: Versions | undefined;
  /** How often it has changed since anybody was sent it. */
  unsentChanges: number;
  cachedIn: number;
  cached: Cached | undefined;
}

/** Encodes an entity once in a frame for all the peers that have the same of it. */
export class Entries {
  readonly bits: BitWriter = new BitWriter();
  frame: number = 0;
  readonly #schema: Schema;
  /** By type. */
  readonly #tracks: readonly Tracks[];
  readonly #predictor: Predictor = new Predictor();
  /** By slot. */
  readonly #pasts: (Past | undefined)[] = [];
  /** Those with entries of this frame. An entry that outlived it would cost the collector a copy. */
  #cached: Past[] = [];

  constructor(schema: Schema) {
    this.#schema = schema;
    this.#tracks = schema.types.map((shape) => new Tracks(shape));
  }

  startFrame({ number, changed }: Frame): void {
    this.frame = number;
    this.bits.reset();
    for (const past of this.#cached) past.cached = undefined;
    if (this.#cached.length > 0) this.#cached = [];
    for (const entity of changed) {
      const past = this.#pasts[entity.slot];
      if (past?.entity !== entity) continue;
      // When history is dropped shows in a peer's bytes, so hidden changes must not count.
      const wasSent = past.cachedIn === number - 1;
      if (!wasSent && entity.changedSince(number - 1) & entity.shape.publicMask)
        past.unsentChanges++;
      if (entity.alive && past.unsentChanges <= MAX_AGE) this.#record(past);
      else this.#pasts[entity.slot] = undefined;
    }
  }

  of(entity: ReadonlyEntity, mask: number, base: number, before: number): Entry {
    if (!entity.alive) return this.#encode(entity, undefined, mask, base, 0, undefined);
    const past = this.#pastOf(entity);
    const oldest = this.frame - MAX_AGE;
    if (before < oldest || before < entity.wholeSince) before = 0;
    if (mask & WHOLE || (base < oldest && !(mask & entity.shape.nestedMask))) base = before = 0;

    let { cached } = past;
    for (; cached; cached = cached.next) {
      const isOfBase = cached.givenBase === base && cached.givenBefore === before;
      if (isOfBase && cached.mask === mask) return cached;
    }
    // Game code, such as an interest, has changed it since the commit. What goes out is no frame's version.
    if (entity.lastChangedIn > this.frame) past.versions = undefined;
    else if (!past.versions) this.#record(past);
    return (past.cached = this.#encode(entity, past.versions, mask, base, before, past.cached));
  }

  piece(head: PieceHead, bytes: Uint8Array): Entry {
    const start = this.bits.bitLength;
    writePiece(this.bits, this.#schema, head, bytes);
    return { id: head.id, base: 0, before: 0, isUsual: false, start, bits: this.#finish(start) };
  }

  /** The frame, the tick and a plain entry, in bytes of their own. */
  versionOf(entry: Entry, tick: number): Uint8Array {
    const cached = entry as Cached;
    if (cached.version) return cached.version;
    const writer = new BitWriter();
    writer.varUint(this.frame);
    writer.varUint(tick);
    writer.append(this.bits, entry.start, entry.bits);
    return (cached.version = writer.finish());
  }

  costOf(entity: ReadonlyEntity, entry: Entry): EntryCost {
    const cached = entry as Cached;
    return (cached.cost ??= { bits: entry.bits, fieldBits: this.#fieldBitsOf(entity, cached) });
  }

  #fieldBitsOf(entity: ReadonlyEntity, entry: Cached): number[] {
    const { base, mask, givenBase, givenBefore } = entry;
    const { shape, slot } = entity;
    const tracks = this.#tracks[shape.index]!;
    const versions = base > 0 && this.#pasts[slot]?.versions;
    const age = this.frame - base;
    const plan =
      versions && this.#predictor.plan(shape, tracks, versions, mask, age, base, givenBefore);
    if (!plan) return fieldBitsOf(entity, mask, givenBase);
    return this.#predictor.fieldBitsOf(entity, tracks, plan, base);
  }

  #pastOf(entity: ReadonlyEntity): Past {
    const pasts = this.#pasts;
    while (pasts.length <= entity.slot) pasts.push(undefined);
    let past = pasts[entity.slot];
    if (past?.entity !== entity) {
      past = { entity, versions: undefined, unsentChanges: 0, cachedIn: 0, cached: undefined };
      pasts[entity.slot] = past;
    }
    if (past.cachedIn !== this.frame) {
      past.cachedIn = this.frame;
      past.unsentChanges = 0;
      this.#cached.push(past);
    }
    return past;
  }

  #record(past: Past): void {
    const { shape, values } = past.entity;
    const { scales, starts } = this.#tracks[shape.index]!;
    if (scales.length === 0) return;
    const versions = (past.versions ??= new Versions(scales.length));
    let at = versions.add(this.frame);
    for (let field = 0; field < values.length; field++) {
      if (starts[field] === starts[field + 1]) continue;
      at = putSteps(shape.fields[field]!.codec, values[field], versions.numbers, at);
    }
  }

  #encode(
    entity: ReadonlyEntity,
    versions: Versions | undefined,
    mask: number,
    givenBase: number,
    givenBefore: number,
    next: Cached | undefined,
  ): Cached {
    const { id, shape } = entity;
    const predictor = this.#predictor;
    const age = this.frame - givenBase;
    let base = 0;
    let before = 0;
    let isUsual = false;
    let start = this.bits.bitLength;
    let bits = 0;
    if (versions && givenBase > 0 && age > 0 && age <= MAX_AGE) {
      const tracks = this.#tracks[shape.index]!;
      const plan = predictor.plan(shape, tracks, versions, mask, age, givenBase, givenBefore);
      if (plan && plan.savedBits + this.#schema.typeBits >= 2) {
        predictor.write(this.bits, entity, tracks, plan, givenBase);
        bits = this.#finish(start);
        base = bits > MAX_ENTRY_BITS ? 0 : givenBase;
        before = base && plan.moving ? givenBefore : 0;
        isUsual = plan.isUsual;
      }
    }
    if (base === 0) {
      start = this.bits.bitLength;
      writeEntity(this.bits, this.#schema, entity, mask, givenBase);
      bits = this.#finish(start);
    }
    return {
      id,
      base,
      before,
      isUsual,
      start,
      bits,
      mask,
      givenBase,
      givenBefore,
      next,
      version: undefined,
    };
  }

  #finish(start: number): number {
    const bits = this.bits.bitLength - start;
    this.bits.align();
    return bits;
  }
}
