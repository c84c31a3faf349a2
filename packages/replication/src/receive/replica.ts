import { entityMap, PRINTABLE } from "../definition/printing.ts";
import { PLAYER_TYPE, type Schema, STATE_TYPE } from "../definition/schema.ts";
import type { Shape } from "../definition/shape.ts";
import { Timeline } from "../definition/timeline.ts";
import { exposed, type Fields, sameValue } from "../definition/values.ts";
import type { Downlink, EntityUpdate, NestedChange } from "../format/downlink.ts";
import { PieceAssembly } from "./piece-assembly.ts";

/** The client's side of an entity. */
export interface ReplicaEntity {
  readonly id: number;
  /** Changes only when a restored room has another definition. */
  shape: Shape;
  /** What game code holds: a plain object that is updated in place. */
  readonly handle: Fields;
  /** Kept from the first time that the entity is drawn. */
  timeline: Timeline | undefined;
  /** The tick of `values`. */
  tick: number;
  owner: number | undefined;
  values: readonly unknown[];
  /** By index, the revision of each nested field whose arrays have been spliced. */
  revisions: number[];
  /** Its `values` came in pieces, so they may be older than their packet. */
  isFromPieces: boolean;
  /** For the player's own entities: the last input that `values` are known to include. */
  input: number;
  alive: boolean;
}

export type Change = readonly [
  kind: "spawn" | "change" | "despawn",
  entity: ReplicaEntity,
  fields: string[],
];

/** Where the client stands in time, in ticks. */
export interface ReplicaTime {
  /** The moment that is being drawn. */
  readonly viewTick: number;
  readonly ticksPerFrame: number;
  /** The last tick before an outage. What was moving then has not stood still since. */
  readonly cutOffAt?: number | undefined;
}

interface TypeMaps {
  readonly handles: Map<number, Fields>;
  readonly entities: Map<number, ReplicaEntity>;
}

/** A game may name a type as a built-in one is named. */
const keyOf = ({ index, name }: Shape): string | number => (index > PLAYER_TYPE ? name : index);

/** An entity that was silent for more frames than this stood still; it did not just lose packets. */
const REST_FRAMES = 8;

/** Where a handle has its key. A proxy of the handle is another object, but has the same key. */
const KEY = Symbol();

/** A client's copy of what it sees of a world. */
export class Replica {
  readonly state: Fields;
  /** By type, whatever its number in the server's definition. */
  readonly #types: Map<string | number, TypeMaps> = new Map();
  /** The same, by that number. */
  #byIndex: TypeMaps[];
  /** What a restored room has not sent again yet. */
  readonly #stale: Set<ReplicaEntity> = new Set();
  readonly #entities: WeakMap<object, ReplicaEntity> = new WeakMap();
  #assembly: PieceAssembly = new PieceAssembly();

  constructor(schema: Schema) {
    const shape = schema.types[STATE_TYPE]!;
    this.#byIndex = schema.types.map((type) => this.#mapsOf(keyOf(type)));
    const entity = this.#create(0, shape);
    entity.values = shape.fields.map(({ codec }) => codec.initial);
    this.state = Object.assign(entity.handle, shape.toFields(entity.values));
  }

  /** The handles, by type index and id. */
  get handles(): Map<number, Fields>[] {
    return this.#byIndex.map(({ handles }) => handles);
  }

  /** The same for one of the game's types, which the server's definition may gain only later. */
  handlesOf(type: string): Map<number, Fields> {
    return this.#mapsOf(type).handles;
  }

  entitiesOf(type: string): Iterable<ReplicaEntity> {
    return this.#mapsOf(type).entities.values();
  }

  /** All comes again, perhaps under another definition. Until then each entity stays as it is. */
  renew(schema: Schema): void {
    this.#byIndex = schema.types.map((type) => this.#mapsOf(keyOf(type)));
    this.#assembly = new PieceAssembly();
    for (const { entities } of this.#types.values()) {
      for (const entity of entities.values()) {
        this.#stale.add(Object.assign(entity, { timeline: undefined, tick: 0 }));
      }
    }
  }

  /** All has come again. Despawns what has not. */
  dropStale(): Change[] {
    return Array.from(this.#stale, (entity) => this.#remove(entity));
  }

  entityOf(handle: object): ReplicaEntity | undefined {
    // No proxy may falsify the descriptor of a property that cannot change.
    return this.#entities.get(Object.getOwnPropertyDescriptor(handle ?? {}, KEY)?.value);
  }

  /** The entity's values at a tick, which may have a fraction. */
  valuesAt(entity: ReplicaEntity, tick: number): readonly unknown[] {
    return this.timelineOf(entity).at(entity.shape, tick)!;
  }

  /** It is kept from now on. */
  timelineOf(entity: ReplicaEntity): Timeline {
    if (!entity.timeline) {
      entity.timeline = new Timeline();
      entity.timeline.add(entity.tick, entity.values, 0, 0);
    }
    return entity.timeline;
  }

  /** Applies all of a packet, and only then returns what changed. */
  apply({ tick, updates, input }: Downlink, time: ReplicaTime): Change[] {
    const changes: Change[] = [];
    for (const update of updates) {
      let change: Change | undefined;
      if ("bytes" in update) {
        const bytes = this.#assembly.add(update);
        change = bytes && this.#apply(...update.decode(bytes), time);
      } else {
        this.#assembly.drop(update.id);
        change = this.#apply(tick, update, time);
      }
      if (!change) continue;
      change[1].isFromPieces = "bytes" in update;
      change[1].input = ("bytes" in update ? update : input)?.applied ?? 0;
      if (change[0] !== "change" || change[2].length > 0) changes.push(change);
    }
    return changes;
  }

  #apply(tick: number, update: EntityUpdate, time: ReplicaTime): Change | undefined {
    const { id, shape, whole, values } = update;
    const known = this.#byIndex[shape.index]!.entities.get(id);
    const isStale = this.#stale.size > 0 && this.#stale.has(known!);
    const base = isStale ? undefined : known;
    // An update can come without its spawn. The server notices the loss and sends the whole entity.
    if (shape.fit === "unknown" || (!base && !(whole && values))) return undefined;
    if (!values) return this.#remove(known!);
    const revisions = shape.nestedMask ? applyNested(update, values, base) : undefined;
    const entity = known ?? this.#create(id, shape);
    if (isStale) this.#stale.delete(Object.assign(entity, { shape, timeline: undefined }));
    const isByName = isStale || shape.fit === "adapted";

    const changed: string[] = [];
    if (whole && entity.owner !== update.owner) {
      entity.owner = update.owner;
      if (shape.index > PLAYER_TYPE) changed.push("owner");
    }
    const { handle } = entity;
    for (let at = 0; at < values.length; at++) {
      const before = entity.values[at];
      if (!whole && values[at] === undefined) values[at] = before;
      // An equal part of a nested field is already the same object.
      const { name, codec } = shape.fields[at]!;
      const isSame = codec.nesting ? values[at] === before : sameValue(values[at], before);
      if (at === shape.jumps || (known && isSame) || isByName) continue;
      handle[name] = exposed(values[at]);
      changed.push(name);
    }
    if (isByName) {
      for (const [name, value] of Object.entries(shape.toFields(values))) {
        if (known && sameValue(value, handle[name])) continue;
        handle[name] = value;
        changed.push(name);
      }
    }
    entity.revisions = revisions ?? entity.revisions;
    entity.values = values;

    const { viewTick, ticksPerFrame, cutOffAt } = time;
    const rested = tick - entity.tick > REST_FRAMES * ticksPerFrame;
    // Motion starts no earlier than the moment on screen, or the entity would jump.
    const restedUntil = Math.max(viewTick, rested ? tick - ticksPerFrame : 0);
    entity.timeline?.add(tick, values, entity.tick === cutOffAt ? 0 : restedUntil, viewTick);
    entity.tick = tick;
    return [known ? "change" : "spawn", entity, changed];
  }

  #remove(entity: ReplicaEntity): Change {
    const { handles, entities } = this.#mapsOf(keyOf(entity.shape));
    entity.alive = false;
    handles.delete(entity.id);
    entities.delete(entity.id);
    this.#stale.delete(entity);
    return ["despawn", entity, []];
  }

  #mapsOf(key: string | number): TypeMaps {
    if (!this.#types.has(key)) this.#types.set(key, { handles: entityMap(), entities: new Map() });
    return this.#types.get(key)!;
  }

  #create(id: number, shape: Shape): ReplicaEntity {
    const entity: ReplicaEntity = {
      id,
      shape,
      handle: {},
      timeline: undefined,
      tick: 0,
      owner: undefined,
      values: [],
      revisions: [],
      isFromPieces: false,
      input: 0,
      alive: true,
    };
    if (shape.index > PLAYER_TYPE) identify(entity.handle, entity);
    this.#byIndex[shape.index]!.handles.set(id, entity.handle);
    this.#byIndex[shape.index]!.entities.set(id, entity);
    const key = Object.freeze({});
    Object.defineProperty(entity.handle, KEY, { value: key });
    this.#entities.set(key, entity);
    return entity;
  }
}

/** Puts the new values of nested fields in place of their changes, and returns their revisions. */
function applyNested(
  { shape, whole }: EntityUpdate,
  values: unknown[],
  known: ReplicaEntity | undefined,
): number[] {
  const revisions = whole ? [] : [...known!.revisions];
  shape.fields.forEach(({ codec }, at) => {
    const change = values[at] as NestedChange | undefined;
    if (!codec.nesting || !change) return;
    values[at] = change.patch(known?.values[at], revisions[at] ?? 0);
    revisions[at] = change.revision ?? revisions[at]!;
  });
  return revisions;
}

/** Adds `id` and `owner`. As on the server, spreading the object gives its fields alone. */
function identify(handle: Fields, entity: ReplicaEntity): Fields {
  return Object.defineProperties(handle, {
    ...PRINTABLE,
    id: { value: entity.id },
    owner: { get: () => entity.owner },
  });
}
