import { GameError } from "../definition/game-error.ts";
import { entityMap } from "../definition/printing.ts";
import { PLAYER_TYPE, type Schema, STATE_TYPE } from "../definition/schema.ts";
import { Timeline } from "../definition/timeline.ts";
import { type Fields, mix } from "../definition/values.ts";
import { accessorsOf, type ChangeLog, checkOwner, EntityRecord } from "./entity-record.ts";
import type { Frame, ReadonlyWorld } from "./frame.ts";
import { GameProperties } from "./game-properties.ts";
import { IdSet } from "./id-set.ts";
import type { StructLayouts } from "./nested/nested-field.ts";

export interface WorldOptions {
  readonly maxEntities: number;
  /** How far back `rewind` reaches. With 0 no history is kept. */
  readonly historyTicks: number;
}

/** The entities of one room. Changes collect until `commit` closes a frame. */
export class World implements ReadonlyWorld, ChangeLog {
  readonly schema: Schema;
  readonly state: EntityRecord;
  readonly records: Set<EntityRecord> = new Set();
  /** The handles of the game's entities, by type name and id. */
  readonly entities: Record<string, Map<number, Fields>> = {};
  readonly structLayouts: StructLayouts = new Map();
  /** The players who have left. */
  readonly dismissed: IdSet = new IdSet();
  /** Ids are never used again, so a late packet or a reference cannot reach the wrong entity. */
  nextId: number = 1;
  openFrame: number = 1;
  /** The tick of the latest commit. */
  #tick: number = 0;
  readonly #options: WorldOptions;
  readonly #accessors: PropertyDescriptorMap[];
  readonly #byId: Map<number, EntityRecord> = new Map();
  readonly #owned: Map<number, Set<EntityRecord>> = new Map();
  readonly #gameProperties: GameProperties = new GameProperties();
  #changed: EntityRecord[] = [];
  readonly #freeSlots: number[] = [];

  constructor(schema: Schema, options: WorldOptions) {
    this.schema = schema;
    this.#options = options;
    this.#accessors = schema.types.map((shape) => accessorsOf(shape, shape.index !== STATE_TYPE));
    for (const { name } of schema.entityTypes) this.entities[name] = entityMap();
    this.state = this.create(STATE_TYPE, 0, {});
  }

  newId(): number {
    return this.nextId++;
  }

  /** One of the game's entities. */
  byId(id: number): EntityRecord | undefined {
    return this.#byId.get(id);
  }

  /** The record behind an entity that game code holds, which may be despawned. */
  recordOf(handle: unknown): EntityRecord {
    const record = EntityRecord.of(handle);
    if (record?.isIn(this) && record.shape.index > PLAYER_TYPE) return record;
    throw new GameError("UNKNOWN_ENTITY", "That is not an entity which this room has spawned.");
  }

  ownedBy(player: number): Iterable<EntityRecord> {
    return this.#owned.get(player) ?? [];
  }

  /** Makes one of the game's entities. Only one from a save comes with its id. */
  spawn(name: string, fields: Fields = {}, id?: number): EntityRecord {
    const shape = this.schema.entityType(name);
    if (!shape) throw new GameError("UNKNOWN_NAME", `The game has no entity "${name}".`);
    const carried: string[] = [];
    for (const key in fields) {
      if (key === "id" || key === "owner" || shape.indexOf(key) >= 0) continue;
      if (this.#gameProperties.has(key, this.#byId.values())) carried.push(key);
      else throw new GameError("UNKNOWN_NAME", `${name} has no field "${key}".`);
    }
    const { maxEntities } = this.#options;
    if (this.#byId.size >= maxEntities) {
      throw new GameError("TOO_MANY_ENTITIES", `The room is at maxEntities (${maxEntities}).`);
    }
    const owner = checkOwner(shape, fields?.owner);
    const record = this.create(shape.index, id ?? this.newId(), fields, owner);
    for (const key of carried) record.handle[key] = fields[key];
    this.#byId.set(record.id, record);
    this.entities[name]!.set(record.id, record.handle);
    this.#despawnIfOrphan(record);
    return record;
  }

  /** Makes an entity of any type, the built-in ones too. */
  create(type: number, id: number, fields: unknown, owner?: number): EntityRecord {
    const shape = this.schema.types[type]!;
    const values = shape.store(fields, false);
    const slot = this.#freeSlots.pop() ?? this.records.size;
    const record = new EntityRecord(this, id, slot, shape, this.#accessors[type]!, values, owner);
    this.records.add(record);
    this.#own(record);
    record.touch();
    return record;
  }

  despawn(record: EntityRecord): void {
    if (!this.records.delete(record)) return;
    record.alive = false;
    this.#freeSlots.push(record.slot);
    this.#disown(record, record.owner);
    if (record.shape.index > PLAYER_TYPE) {
      this.#gameProperties.note(record);
      this.#byId.delete(record.id);
      this.entities[record.shape.name]!.delete(record.id);
    }
    record.touch();
  }

  /** A player has left. Despawns what it owns, and from now on whatever it is given. */
  dismiss(player: number): void {
    this.dismissed.add(player);
    for (const record of [...this.ownedBy(player)]) this.despawn(record);
  }

  changed(record: EntityRecord): void {
    this.#changed.push(record);
  }

  ownerChanged(record: EntityRecord, before: number | undefined): void {
    this.#disown(record, before);
    this.#own(record);
    this.#despawnIfOrphan(record);
  }

  /** Closes the open frame. Its cost follows what changed. */
  commit(tick: number): Frame {
    const changed = this.#changed.sort((a, b) => a.id - b.id);
    if (this.#options.historyTicks > 0) {
      for (const record of changed) if (record.alive) this.#remember(record, tick);
    }
    this.#changed = [];
    this.#tick = tick;
    return { number: this.openFrame++, tick, changed };
  }

  /** A copy of the entity as clients drew it at a tick, which may have a fraction. */
  rewind(record: EntityRecord, tick: number): Fields {
    const { shape } = record;
    const values = record.history?.at(shape, tick) ?? snapshotOf(record);
    return { ...shape.toFields(values), id: record.id, owner: record.owner };
  }

  #remember(record: EntityRecord, tick: number): void {
    record.history ??= new Timeline();
    record.history.add(tick, snapshotOf(record), this.#tick, tick - this.#options.historyTicks);
  }

  #despawnIfOrphan(record: EntityRecord): void {
    if (record.owner !== undefined && this.dismissed.has(record.owner)) this.despawn(record);
  }

  #own(record: EntityRecord): void {
    if (record.owner === undefined) return;
    this.#owned.set(record.owner, (this.#owned.get(record.owner) ?? new Set()).add(record));
  }

  #disown(record: EntityRecord, owner: number | undefined): void {
    if (owner === undefined) return;
    const owned = this.#owned.get(owner);
    if (owned?.delete(record) && owned.size === 0) this.#owned.delete(owner);
  }
}

/** Structs are copied. Arrays and maps are not, since that would cost their length in every tick. */
function snapshotOf({ shape, values }: EntityRecord): unknown[] {
  if (!shape.nestedMask) return values.slice();
  return shape.fields.map(({ codec }, at) => mix(codec, values[at], null, (_, number) => number));
}
