import { GameError } from "../definition/game-error.ts";
import { PLAYER_TYPE, type Schema } from "../definition/schema.ts";
import type { Shape } from "../definition/shape.ts";
import type { Fields } from "../definition/values.ts";
import type { Replica, ReplicaEntity } from "../receive/replica.ts";
import { Body, type BodyHost } from "./body.ts";

/** Thrown through a step that uses a type which the server defines otherwise. */
export const UNPREDICTABLE = /* @__PURE__ */ Symbol("unpredictable");

/** Above every id of a server, and still a value for a `ref`. */
const FIRST_SPAWN_ID = 2 ** 52;

export interface RoomSource {
  readonly replica: Replica;
  /** The server's, which a restore can change. */
  readonly schema: Schema;
  readonly ownSchema: Schema;
  /** Counts the spawns of all of a client's predictions. */
  nextSpawn(): number;
}

/** The bodies of one prediction, and the room through which its step reaches them. */
export class PredictedRoom implements BodyHost {
  /** What the step gets. */
  readonly face: object;
  /** Those that have been written, and are not yet back on the timeline. */
  readonly touched: Set<Body> = new Set();
  readonly #source: RoomSource;
  readonly #touching: (body: Body) => void;
  readonly #byEntity: WeakMap<ReplicaEntity, Body> = new WeakMap();
  readonly #byHandle: WeakMap<object, Body> = new WeakMap();
  readonly #lent: Set<Body> = new Set();
  /** By type, as the step sees them. They are made when it first looks. */
  readonly #maps: Map<string, Map<number, Fields>> = new Map();
  #input: number = 0;

  /** `touching` is called before a body is written that was not touched. */
  constructor(source: RoomSource, touching: (body: Body) => void) {
    const { replica, ownSchema } = source;
    const state = (): Fields => this.#known(replica.entityOf(replica.state)!).handle;
    const entities = {};
    for (const { name } of ownSchema.entityTypes) {
      Object.defineProperty(entities, name, { enumerable: true, get: () => this.#mapOf(name) });
    }
    this.#source = source;
    this.#touching = touching;
    this.face = {
      entities,
      get state() {
        return state();
      },
      spawn: (type: string, fields: Fields = {}) => this.#spawn(type, fields),
      despawn: (handle: object) => this.#despawn(handle),
    };
  }

  bodyOf(entity: ReplicaEntity): Body {
    if (!this.#byEntity.has(entity)) this.adopt(this.#newBody(entity), entity);
    return this.#byEntity.get(entity)!;
  }

  touchedBodyOf(entity: ReplicaEntity): Body | undefined {
    const body = this.#byEntity.get(entity);
    return body?.isTouched ? body : undefined;
  }

  adopt(body: Body, entity: ReplicaEntity): void {
    body.entity = entity;
    this.#byEntity.set(entity, body);
  }

  touch(body: Body): void {
    if (body.isTouched) return;
    this.#touching(body);
    body.restart(body.entity?.input ?? 0, body.entity?.values);
    this.touched.add(body);
  }

  lend(body: Body): void {
    this.#lent.add(body);
  }

  release(body: Body): void {
    this.touched.delete(body);
    body.history = [];
  }

  /** Entities have come or gone since the last step. */
  forgetMaps(): void {
    this.#maps.clear();
  }

  run(input: number, step: () => void): void {
    this.#input = input;
    for (const body of this.touched) body.before = body.values;
    try {
      step();
    } finally {
      for (const body of this.#lent) body.collectDrafts();
      this.#lent.clear();
      for (const body of this.touched) body.endStep(input);
    }
  }

  #newBody(origin: ConstructorParameters<typeof Body>[0]): Body {
    const body = new Body(origin, this);
    this.#byHandle.set(body.handle, body);
    return body;
  }

  #known(entity: ReplicaEntity): Body {
    if (entity.shape.fit !== "same") throw UNPREDICTABLE;
    return this.bodyOf(entity);
  }

  /** In order of their ids, as on the server. */
  #mapOf(type: string): Map<number, Fields> {
    if (!this.#maps.has(type)) {
      const known = Array.from(this.#source.replica.entitiesOf(type), (entity) =>
        this.#known(entity),
      );
      const spawned = [...this.touched].filter(
        ({ entity, shape }) => !entity && shape.name === type,
      );
      const bodies = [...known, ...spawned]
        .filter(({ current }) => current)
        .sort((a, b) => a.id - b.id);
      this.#maps.set(type, new Map(bodies.map(({ id, handle }) => [id, handle])));
    }
    return this.#maps.get(type)!;
  }

  #shapeOf(type: string): Shape {
    const { schema, ownSchema } = this.#source;
    if (!ownSchema.entityType(type))
      throw new GameError("UNKNOWN_NAME", `The game has no entity "${type}".`);
    const shape = schema.entityType(type);
    if (shape?.fit !== "same") throw UNPREDICTABLE;
    return shape;
  }

  /** A replay spawns the same body again, so that it stays the same in the picture. */
  #spawn(type: string, fields: Fields): Fields {
    const shape = this.#shapeOf(type);
    const [input, values] = [this.#input, shape.store(fields, false)];
    const owner = fields.owner as number | undefined;
    const isWaiting = ({ spawn, values, isAhead }: Body): boolean =>
      spawn?.input === input && spawn.shape.name === type && !values && !isAhead;
    const body =
      [...this.touched].find(isWaiting) ??
      this.#newBody({ id: FIRST_SPAWN_ID + this.#source.nextSpawn(), owner, input, shape });
    body.restart(input, values);
    body.isAhead = true;
    this.touched.add(body);
    this.#maps.get(type)?.set(body.id, body.handle);
    return body.handle;
  }

  #despawn(handle: object): void {
    const body = this.#byHandle.get(handle);
    if (!body || body.shape.index <= PLAYER_TYPE) {
      throw new GameError("UNKNOWN_ENTITY", "That is not an entity of this step's room.");
    }
    body.despawn();
    this.#maps.get(body.shape.name)?.delete(body.id);
  }
}
