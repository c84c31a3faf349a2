import type { EntityRecord } from "../world/entity-record.ts";
import type { Interest } from "./interest.ts";
import { PLAYER_TYPE } from "../definition/schema.ts";
import type { View } from "./peer-view.ts";
import type { World } from "../world/world.ts";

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
  readonly #world: World;
  readonly #radius: number;
  readonly #focusOf: (player: number) => Point | undefined;
  readonly #places: Map<EntityRecord, Place> = new Map();
  readonly #cells: Map<number, Set<EntityRecord>> = new Map();
  readonly #lastFocus: WeakMap<View, Point | undefined> = new WeakMap();

  constructor(world: World, radius: number, focusOf?: (player: number) => Point | undefined) {
    this.#world = world;
    this.#radius = radius;
    this.#focusOf = focusOf ?? ((player) => this.#ownPlace(player));
  }

  prepare(changed: Iterable<EntityRecord>): void {
    for (const record of changed) {
      const { x, y } = record.handle;
      if (record.shape.index < PLAYER_TYPE || typeof x !== "number" || typeof y !== "number") {
        continue;
      }
      const cell = cellKey(Math.floor(x / this.#radius), Math.floor(y / this.#radius));
      const before = this.#places.get(record)?.cell;
      if (before !== undefined && (before !== cell || !record.alive)) this.#leave(before, record);
      if (record.alive) {
        this.#places.set(record, { x, y, cell });
        if (before !== cell)
          this.#cells.set(cell, (this.#cells.get(cell) ?? new Set()).add(record));
      } else {
        this.#places.delete(record);
      }
    }
  }

  update(view: View, changed: readonly EntityRecord[], fromScratch: boolean): void {
    const given = this.#focusOf(view.player);
    const focus = given && { x: given.x, y: given.y };
    const last = this.#lastFocus.get(view);
    this.#lastFocus.set(view, focus);

    this.#check(view, focus, fromScratch ? this.#world.records : changed);
    if (fromScratch || (focus?.x === last?.x && focus?.y === last?.y)) return;
    this.#check(view, focus, view.watches.keys());
    if (!focus) return;
    const column = Math.floor(focus.x / this.#radius);
    const row = Math.floor(focus.y / this.#radius);
    for (let near = 0; near < 9; near++) {
      const cell = cellKey(column + (near % 3) - 1, row + Math.floor(near / 3) - 1);
      this.#check(view, focus, this.#cells.get(cell) ?? []);
    }
  }

  #check(view: View, focus: Point | undefined, records: Iterable<EntityRecord>): void {
    for (const record of records) {
      if (!record.alive) continue;
      const place = this.#places.get(record);
      const near =
        !place ||
        (!!focus && (place.x - focus.x) ** 2 + (place.y - focus.y) ** 2 <= this.#radius ** 2);
      view.show(record, near || record.owner === view.player);
    }
  }

  /** The player's oldest entity with a position, or else its own state. */
  #ownPlace(player: number): Point | undefined {
    let ownState: Point | undefined;
    for (const record of this.#world.ownedBy(player)) {
      const place = this.#places.get(record);
      if (record.shape.index === PLAYER_TYPE) ownState = place;
      else if (place) return place;
    }
    return ownState;
  }

  #leave(key: number, record: EntityRecord): void {
    const cell = this.#cells.get(key)!;
    cell.delete(record);
    if (cell.size === 0) this.#cells.delete(key);
  }
}
