import { BitWriter } from "@rask/protocol-codec";
import { writeEntity } from "../format/downlink.ts";
import { accessorsOf, type ChangeLog, checkOwner, EntityRecord } from "./entity-record.ts";
import { FrameUpdates } from "../format/shared-updates.ts";
import { GameError } from "../definition/game-error.ts";
import type { Interest } from "../send/interest.ts";
import { PLAYER_TYPE, type Schema, STATE_TYPE } from "../definition/schema.ts";
import type { Fields } from "../definition/shape.ts";
import { Timeline } from "../definition/timeline.ts";
import type { View } from "../send/peer-view.ts";

export interface WorldOptions {
  readonly maxEntities: number;
  /** How far back `rewind` reaches. With 0 no history is kept. */
  readonly historyTicks: number;
}

/**
 * The entities of one room. Changes collect until `commit` closes a frame. Views are written right
 * after it, so a peer only ever gets values that stood together at the end of a tick.
 */
export class World implements ChangeLog {
  readonly schema: Schema;
  readonly state: EntityRecord;
  readonly records: Set<EntityRecord> = new Set();
  readonly views: Set<View> = new Set();
  /** The handles of the game's entities, by type name and id. */
  readonly entities: Record<string, Map<number, Fields>> = {};
  /** This frame's encoded entities, from which every peer's packets are copied. */
  readonly encoded: BitWriter = new BitWriter();
  frame: number = 1;
  /** The tick of the latest commit. */
  tick: number = 0;
  readonly #updateBits: BitWriter = new BitWriter();
  readonly #options: WorldOptions;
  readonly #accessors: PropertyDescriptorMap[];
  readonly #byId: Map<number, EntityRecord> = new Map();
  readonly #owned: Map<number, Set<EntityRecord>> = new Map();
  #changed: EntityRecord[] = [];
  #interest: Interest | undefined;
  #interestIsNew: boolean = false;
  #committing: boolean = false;
  /** Ids are never used again, so a late packet or a reference cannot reach the wrong entity. */
  #nextId: number = 1;

  constructor(schema: Schema, options: WorldOptions) {
    this.schema = schema;
    this.#options = options;
    this.#accessors = schema.types.map((shape) => accessorsOf(shape, shape.index !== STATE_TYPE));
    for (const { name } of schema.types.slice(PLAYER_TYPE + 1)) this.entities[name] = new Map();
    this.state = this.create(STATE_TYPE, 0, {});
  }

  newId(): number {
    return this.#nextId++;
  }

  /** One of the game's entities. */
  byId(id: number): EntityRecord | undefined {
    return this.#byId.get(id);
  }

  ownedBy(player: number): Iterable<EntityRecord> {
    return this.#owned.get(player) ?? [];
  }

  /** Makes one of the game's entities. */
  spawn(name: string, fields: Fields = {}): EntityRecord {
    const shape = this.schema.types.find((type) => type.index > PLAYER_TYPE && type.name === name);
    if (!shape) throw new GameError("UNKNOWN_NAME", `The game has no entity "${name}".`);
    for (const key in fields) {
      if (key === "owner" || shape.indexOf(key) >= 0) continue;
      throw new GameError("UNKNOWN_NAME", `${name} has no field "${key}".`);
    }
    const { maxEntities } = this.#options;
    if (this.#byId.size >= maxEntities) {
      throw new GameError("TOO_MANY_ENTITIES", `The room is at maxEntities (${maxEntities}).`);
    }
    const record = this.create(shape.index, this.newId(), fields, checkOwner(shape, fields?.owner));
    this.#byId.set(record.id, record);
    this.entities[name]!.set(record.id, record.handle);
    return record;
  }

  /** Makes an entity of any type, the built-in ones too. */
  create(type: number, id: number, fields: unknown, owner?: number): EntityRecord {
    const shape = this.schema.types[type]!;
    const values = shape.store(fields, false);
    const record = new EntityRecord(this, id, shape, this.#accessors[type]!, values, owner);
    this.records.add(record);
    this.ownerChanged(record, undefined);
    record.touch();
    return record;
  }

  despawn(record: EntityRecord): void {
    if (!this.records.delete(record)) return;
    record.alive = false;
    this.#disown(record, record.owner);
    if (record.shape.index > PLAYER_TYPE) {
      this.#byId.delete(record.id);
      this.entities[record.shape.name]!.delete(record.id);
    }
    record.touch();
  }

  /** Without an interest, every peer sees everything. */
  setInterest(interest: Interest | undefined): void {
    this.#interest = interest;
    this.#interestIsNew = true;
  }

  changed(record: EntityRecord): void {
    this.#changed.push(record);
  }

  ownerChanged(record: EntityRecord, before: number | undefined): void {
    this.#disown(record, before);
    if (record.owner === undefined) return;
    this.#owned.set(record.owner, (this.#owned.get(record.owner) ?? new Set()).add(record));
  }

  /** Closes the frame and hands its changes to the views. Its cost follows what changed. */
  commit(tick: number): void {
    // An interest is game code, and may kick a player, which commits for that player's last packets.
    if (this.#committing) return;
    this.#committing = true;
    // In order of id, most ids cost one bit.
    const changed = this.#changed.sort((a, b) => a.id - b.id);
    const frame = this.frame++;
    const interest = this.#interest;
    const interestIsNew = this.#interestIsNew;
    this.#interestIsNew = false;
    this.#changed = [];
    this.encoded.reset();

    const updates = new FrameUpdates(this.#updateBits);
    const offer = interest || interestIsNew ? undefined : updates;
    let followers = 0;
    for (const view of this.views) if (view.follow(offer)) followers++;

    for (const record of changed) {
      const { watches } = record;
      if (!record.alive) {
        while (watches.length > 0) watches.at(-1)!.view.show(record, false);
        continue;
      }
      if (this.#options.historyTicks > 0) this.#remember(record, tick);
      const isWhole = record.wholeSince === frame;
      const isShared = !isWhole && followers > 0;
      const servesOwner =
        isShared && updates.add(this.schema, record, record.changedSince(frame - 1));
      if (servesOwner && followers === this.views.size) continue;
      for (const watch of watches) {
        const { view } = watch;
        const isServed = isShared && view.updates && (servesOwner || view.player !== record.owner);
        if (!isServed) view.enqueue(watch);
      }
      if (isWhole && (!interest || record.shape.index < PLAYER_TYPE)) {
        for (const view of this.views) view.show(record, true);
      }
    }
    updates.finish();
    this.tick = tick;

    interest?.prepare?.(interestIsNew ? this.records : changed);
    for (const view of this.views) {
      const fromScratch = view.isNew || interestIsNew;
      view.isNew = false;
      if (fromScratch) {
        for (const record of this.records) {
          if (!interest || record.shape.index < PLAYER_TYPE) view.show(record, true);
        }
      }
      interest?.update(view, changed, fromScratch);
    }
    this.#committing = false;
  }

  /** Makes sure that the record's place in `encoded` holds the fields of `mask`. */
  encode(record: EntityRecord, mask: number): void {
    if (record.encodedIn === this.frame && record.encodedMask === mask) return;
    const { encoded } = this;
    record.encodedIn = this.frame;
    record.encodedMask = mask;
    record.encodedStart = encoded.bitLength;
    writeEntity(encoded, this.schema, record, mask);
    record.encodedBits = encoded.bitLength - record.encodedStart;
    encoded.align();
  }

  /** A copy of the entity as clients drew it at a tick, which may have a fraction. */
  rewind(record: EntityRecord, tick: number): Fields {
    const { shape } = record;
    const values = record.history?.at(shape, tick) ?? record.values;
    return { ...shape.toFields(values), id: record.id, owner: record.owner };
  }

  #remember(record: EntityRecord, tick: number): void {
    record.history ??= new Timeline();
    record.history.add(tick, record.values.slice(), this.tick, tick - this.#options.historyTicks);
  }

  #disown(record: EntityRecord, owner: number | undefined): void {
    if (owner === undefined) return;
    const owned = this.#owned.get(owner);
    if (owned?.delete(record) && owned.size === 0) this.#owned.delete(owner);
  }
}
