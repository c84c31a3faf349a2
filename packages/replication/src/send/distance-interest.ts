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

/**
 * Shows a player what lies within a radius, its own entities, and those without `x` and `y`.
 * A grid keeps the cost to what moved and what is near.
 */
export class DistanceInterest implements Interest {
  readonly #world: ReadonlyWorld;
  readonly #radius: number;
  readonly #focusOf: (player: number) => Point | undefined;
  /** By type: where `x` and `y` are among its values. */
  readonly #axes: (readonly [number, number])[];
  readonly #places: Map<ReadonlyEntity, Place> = new Map();
  readonly #cells: Map<number, Set<ReadonlyEntity>> = new Map();
  readonly #lastFocus: WeakMap<Viewer, Point | undefined> = new WeakMap();

  constructor(
    world: ReadonlyWorld,
    radius: number,
    focusOf?: (player: number) => Point | undefined,
  ) {
    this.#world = world;
    this.#radius = radius;
    this.#axes = world.schema.types.map((shape) => [shape.indexOf("x"), shape.indexOf("y")]);
    this.#focusOf = focusOf ?? ((player) => this.#ownPlace(player));
  }

  prepare(changed: Iterable<ReadonlyEntity>): void {
    for (const entity of changed) {
      const [xAt, yAt] = this.#axes[entity.shape.index]!;
      const [x, y] = [entity.values[xAt], entity.values[yAt]];
      if (entity.shape.index < PLAYER_TYPE || typeof x !== "number" || typeof y !== "number") {
        continue;
      }
      const cell = cellKey(Math.floor(x / this.#radius), Math.floor(y / this.#radius));
      const before = this.#places.get(entity)?.cell;
      if (before !== undefined && (before !== cell || !entity.alive)) this.#leave(before, entity);
      if (entity.alive) {
        this.#places.set(entity, { x, y, cell });
        if (before !== cell)
          this.#cells.set(cell, (this.#cells.get(cell) ?? new Set()).add(entity));
      } else {
        this.#places.delete(entity);
      }
    }
  }

  update(view: Viewer, changed: readonly ReadonlyEntity[], fromScratch: boolean): void {
    const given = this.#focusOf(view.player);
    const focus = given && { x: given.x, y: given.y };
    const last = this.#lastFocus.get(view);
    this.#lastFocus.set(view, focus);

    this.#check(view, focus, fromScratch ? this.#world.records : changed);
    if (fromScratch || (focus?.x === last?.x && focus?.y === last?.y)) return;
    this.#check(view, focus, view.shown());
    if (!focus) return;
    const column = Math.floor(focus.x / this.#radius);
    const row = Math.floor(focus.y / this.#radius);
    for (let near = 0; near < 9; near++) {
      const cell = cellKey(column + (near % 3) - 1, row + Math.floor(near / 3) - 1);
      this.#check(view, focus, this.#cells.get(cell) ?? []);
    }
  }

  #check(view: Viewer, focus: Point | undefined, entities: Iterable<ReadonlyEntity>): void {
    for (const entity of entities) {
      if (!entity.alive) continue;
      const place = this.#places.get(entity);
      const near =
        !place ||
        (!!focus && (place.x - focus.x) ** 2 + (place.y - focus.y) ** 2 <= this.#radius ** 2);
      view.show(entity, near || entity.owner === view.player);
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
