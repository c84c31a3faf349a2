import { PLAYER_TYPE } from "../definition/schema.ts";
import type { ReadonlyEntity, ReadonlyWorld } from "../world/frame.ts";
import type { Viewer } from "./entity-acks.ts";
import type { Interest } from "./interest.ts";

interface Point {
  readonly x: number;
  readonly y: number;
}

interface Place extends Point {
  readonly cell: number;
}

/** Cells wrap around, which costs a few needless checks and keeps a cell's key a small integer. */
const cellKey = (column: number, row: number): number => ((column & 0x7fff) << 15) | (row & 0x7fff);

export interface DistanceRules {
  readonly radius: number;
  readonly focusOf?: (player: number) => Point | undefined;
  /** Asked in every frame about what is near, since its answer may depend on anything. */
  readonly filter?: (player: number, entity: ReadonlyEntity) => boolean;
}

/** Where a type has `x` and `y` among its values, or else a struct named `position`. */
type Axes = readonly [x: number, y: number, position: number];

/**
 * Shows a player what lies within a radius, its own entities, and those without a position.
 * A grid keeps the cost to what moved and what is near.
 */
export class DistanceInterest implements Interest {
  readonly #world: ReadonlyWorld;
  readonly #radius: number;
  readonly #focusOf: (player: number) => Point | undefined;
  readonly #filter: DistanceRules["filter"];
  /** By type. */
  readonly #axes: Axes[];
  readonly #places: Map<ReadonlyEntity, Place> = new Map();
  readonly #placeless: Set<ReadonlyEntity> = new Set();
  readonly #cells: Map<number, Set<ReadonlyEntity>> = new Map();
  readonly #lastFocus: WeakMap<Viewer, Point | undefined> = new WeakMap();

  constructor(world: ReadonlyWorld, { radius, focusOf, filter }: DistanceRules) {
    this.#world = world;
    this.#radius = radius;
    this.#filter = filter;
    this.#axes = world.schema.types.map((shape) => [
      shape.indexOf("x"),
      shape.indexOf("y"),
      shape.indexOf("position"),
    ]);
    this.#focusOf = focusOf ?? ((player) => this.#ownPlace(player));
  }

  prepare(changed: Iterable<ReadonlyEntity>): void {
    for (const entity of changed) {
      if (entity.shape.index < PLAYER_TYPE) continue;
      const place = entity.alive ? this.#placeOf(entity) : undefined;
      const before = this.#places.get(entity)?.cell;
      if (before !== undefined && before !== place?.cell) this.#leave(before, entity);
      if (place) this.#places.set(entity, place);
      else this.#places.delete(entity);
      if (place && before !== place.cell) {
        this.#cells.set(place.cell, (this.#cells.get(place.cell) ?? new Set()).add(entity));
      }
      if (!this.#filter) continue;
      if (entity.alive && !place) this.#placeless.add(entity);
      else this.#placeless.delete(entity);
    }
  }

  update(view: Viewer, changed: readonly ReadonlyEntity[], fromScratch: boolean): void {
    const given = this.#focusOf(view.player);
    const focus = given && { x: given.x, y: given.y };
    const last = this.#lastFocus.get(view);
    this.#lastFocus.set(view, focus);

    if (fromScratch) return this.#check(view, focus, this.#world.records);
    if (this.#filter) {
      // Each entity is asked about once.
      const all = [view.shown(), this.#placeless, this.#world.ownedBy(view.player)];
      const groups = [...all, ...this.#cellsAround(focus)];
      return this.#check(view, focus, new Set(groups.flatMap((entities) => [...entities])));
    }
    this.#check(view, focus, changed);
    if (focus?.x === last?.x && focus?.y === last?.y) return;
    this.#check(view, focus, view.shown());
    for (const cell of this.#cellsAround(focus)) this.#check(view, focus, cell);
  }

  #placeOf({ shape, values }: ReadonlyEntity): Place | undefined {
    const [xAt, yAt, positionAt] = this.#axes[shape.index]!;
    const position = positionAt < 0 ? undefined : (values[positionAt] as Point | null);
    const x = xAt < 0 ? position?.x : values[xAt];
    const y = yAt < 0 ? position?.y : values[yAt];
    if (typeof x !== "number" || typeof y !== "number") return undefined;
    return { x, y, cell: cellKey(Math.floor(x / this.#radius), Math.floor(y / this.#radius)) };
  }

  #cellsAround(focus: Point | undefined): Iterable<ReadonlyEntity>[] {
    if (!focus) return [];
    const column = Math.floor(focus.x / this.#radius);
    const row = Math.floor(focus.y / this.#radius);
    const cells: Iterable<ReadonlyEntity>[] = [];
    for (let near = 0; near < 9; near++) {
      const cell = this.#cells.get(
        cellKey(column + (near % 3) - 1, row + Math.floor(near / 3) - 1),
      );
      if (cell) cells.push(cell);
    }
    return cells;
  }

  #check(view: Viewer, focus: Point | undefined, entities: Iterable<ReadonlyEntity>): void {
    for (const entity of entities) {
      if (!entity.alive || entity.shape.index < PLAYER_TYPE) continue;
      const place = this.#places.get(entity);
      const near =
        !place ||
        (!!focus && (place.x - focus.x) ** 2 + (place.y - focus.y) ** 2 <= this.#radius ** 2);
      const isOwn = entity.owner === view.player;
      view.show(entity, isOwn || (near && (this.#filter?.(view.player, entity) ?? true)));
    }
  }

  /** The player's oldest entity with a position, or else its own state. */
  #ownPlace(player: number): Point | undefined {
    let ownState: Point | undefined;
    for (const entity of this.#world.ownedBy(player)) {
      const place = this.#places.get(entity);
      if (entity.shape.index === PLAYER_TYPE) ownState = place;
      else if (place) return place;
    }
    return ownState;
  }

  #leave(key: number, entity: ReadonlyEntity): void {
    const cell = this.#cells.get(key)!;
    cell.delete(entity);
    if (cell.size === 0) this.#cells.delete(key);
  }
}
