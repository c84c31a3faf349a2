import type { Emitter } from "@rask/connection/internal-client";
import {
  type Body,
  type Change,
  type Fields,
  PLAYER_TYPE,
  type Prediction,
  type Replica,
  type ReplicaEntity,
} from "@rask/replication/internal-client";
import type { ClientNotices } from "../client.ts";
import type { Settings } from "../net/settings.ts";
import { Cues } from "./cues.ts";
import { DrawnEntity } from "./drawn-entity.ts";
import { DrawnType } from "./drawn-type.ts";
import type { PictureTime } from "./picture-time.ts";

export interface DrawnRoomParts {
  readonly settings: Settings;
  readonly replica: Replica;
  readonly time: PictureTime;
  readonly notices: Emitter<ClientNotices>;
  /** The bodies that the player may be shown. */
  predicted(): Iterable<readonly [Prediction, Body]>;
}

/** The entities that are in the picture. It is made when the game first asks for it. */
export class DrawnRoom {
  /** By type, what game code holds. */
  readonly maps: Record<string, Map<number, Fields>> = {};
  readonly cues: Cues;
  readonly #parts: DrawnRoomParts;
  readonly #types: Map<string, DrawnType> = new Map();
  readonly #byEntity: WeakMap<ReplicaEntity, DrawnEntity> = new WeakMap();
  readonly #bySpawn: WeakMap<Body, DrawnEntity> = new WeakMap();
  #predicted: Set<DrawnEntity> = new Set();
  /** Those that may have to enter or leave their maps. */
  readonly #unsettled: Set<DrawnEntity> = new Set();

  constructor(parts: DrawnRoomParts) {
    const { settings, replica, time } = parts;
    const { ownSchema, welcome, clock, options } = settings;
    const limits = new Map(Object.entries<number | undefined>(options.extrapolateMs ?? {}));
    this.#parts = parts;
    this.cues = new Cues(clock, time, 1000 / welcome.tickRate, () => this.settle());
    time.startDrawing();
    for (const shape of ownSchema.entityTypes) {
      const { name } = shape;
      const type = new DrawnType(shape, limits.get(name) ?? 0, replica, time);
      this.#types.set(name, type);
      this.maps[name] = type.map;
      for (const entity of replica.entitiesOf(name)) this.#mark(this.#of(entity), "here");
    }
    this.followPredictions();
    this.settle();
  }

  /** Its `cues` must be run afterwards. */
  take(changes: readonly Change[], tick: number): void {
    const { clock } = this.#parts.settings;
    for (const [kind, entity] of changes) {
      if (entity.shape.index <= PLAYER_TYPE || !this.#types.has(entity.shape.name)) continue;
      const drawn = this.#of(entity);
      if (kind === "despawn") this.cues.add(tick, () => this.#mark(drawn, "over"));
      if (kind !== "spawn") continue;
      const reach = (): void => {
        drawn.reach(tick, clock.now());
        // At once, so that an event of the same tick finds it.
        this.#show(drawn);
      };
      this.cues.add(tick, reach, true);
    }
  }

  /** After any change of a prediction. `settle` must follow. */
  followPredictions(): void {
    const before = this.#predicted;
    this.#predicted = new Set();
    for (const predicted of this.#parts.predicted()) {
      const drawn = this.#ofBody(predicted[1]);
      drawn.predicted = predicted;
      this.#predicted.add(drawn);
      this.#mark(drawn, drawn.phase === "over" ? "over" : "here");
    }
    for (const drawn of before) {
      if (this.#predicted.has(drawn)) continue;
      const [, body] = drawn.predicted!;
      // What was ahead of the timeline does not wait for it to come to the despawn.
      const isOver = !body.entity || (!body.entity.alive && (body.isAhead || !body.values));
      if (!isOver) drawn.predicted = undefined;
      this.#mark(drawn, isOver ? "over" : drawn.phase);
    }
    this.#parts.time.outdate();
  }

  handleOf(body: Body): Fields {
    return this.#ofBody(body).handle;
  }

  /** Brings the maps up to date, and tells game code. */
  settle(): void {
    for (const drawn of this.#unsettled) {
      this.#unsettled.delete(drawn);
      this.#show(drawn);
    }
  }

  #show(drawn: DrawnEntity): void {
    const { type, handle, shownAs, predicted, id } = drawn;
    const isShown = drawn.phase === "here" && (!predicted || !!predicted[1].current);
    drawn.shownAs = isShown ? id : undefined;
    if (drawn.shownAs === shownAs) return;
    // Outside its map it is not kept up to date.
    drawn.update(this.#parts.time.peek());
    if (shownAs !== undefined && type.map.get(shownAs) === handle) type.map.delete(shownAs);
    if (isShown) type.map.set(id, handle);
    if (isShown && shownAs !== undefined) return;
    this.#parts.notices.emit(isShown ? "appear" : "disappear", type.shape.name, handle as never);
  }

  #mark(drawn: DrawnEntity, phase: DrawnEntity["phase"]): void {
    drawn.phase = phase;
    this.#unsettled.add(drawn);
  }

  #of(entity: ReplicaEntity): DrawnEntity {
    this.#parts.replica.timelineOf(entity);
    if (!this.#byEntity.has(entity)) {
      this.#byEntity.set(
        entity,
        new DrawnEntity(this.#types.get(entity.shape.name)!, entity.id, entity),
      );
    }
    return this.#byEntity.get(entity)!;
  }

  /** A predicted spawn stays the same object when it becomes the server's entity. */
  #ofBody(body: Body): DrawnEntity {
    const { spawn, entity, id } = body;
    if (!spawn) return this.#of(entity!);
    const drawn =
      this.#bySpawn.get(body) ?? new DrawnEntity(this.#types.get(spawn.shape.name)!, id, entity);
    this.#bySpawn.set(body, Object.assign(drawn, { id, entity }));
    if (entity) this.#byEntity.set(entity, drawn);
    return drawn;
  }
}
