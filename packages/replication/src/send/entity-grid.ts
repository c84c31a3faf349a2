import { PLAYER_TYPE } from "../definition/schema.ts";
import type { ReadonlyEntity, ReadonlyWorld } from "../world/frame.ts";

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** Its lists hold slots. */
interface Cell {
  readonly key: number;
  readonly members: number[];
  /** The members that came or moved in this frame. */
  readonly moved: number[];
  /** Those that went elsewhere in this frame. */
  readonly left: number[];
}

/** Where a type has `x` and `y` among its values, or else a struct named `position`. */
type Axes = readonly [x: number, y: number, position: number];

/** Cells wrap around, which costs a few needless checks and keeps a cell's key a small integer. */
const WRAP = 0x7fff;
const cellKey = (column: number, row: number): number => ((column & WRAP) << 15) | (row & WRAP);

/** A cell is a little wider than the radius, or rounding could put what is near two cells away. */
const CELL_MARGIN = 1 + 2 ** -16;

/** For each slot: x and y, and then the two as they were a frame ago. */
const STRIDE = 4;

/**
 * Where the entities are, and where they were a frame ago, by slot. Nothing is near NaN, so that
 * stands for no position, of an entity and of a focus.
 */
export class EntityGrid {
  /** The slots of the entities without a position. */
  readonly placeless: Set<number> = new Set();
  /** The slots that joined or left `placeless` in this frame, and are alive. */
  readonly placelessChanges: number[] = [];
  readonly #radiusSquared: number;
  readonly #cellSize: number;
  /** By type. */
  readonly #axes: Axes[];
  readonly #cells: Map<number, Cell> = new Map();
  /** Those with anything in `moved` or `left`, or that may be empty. */
  readonly #stirred: Cell[] = [];
  readonly #entities: (ReadonlyEntity | undefined)[] = [];
  readonly #cellOf: (Cell | undefined)[] = [];
  readonly #indexInCell: number[] = [];
  #places: Float64Array = new Float64Array(0);

  constructor({ schema }: ReadonlyWorld, radius: number) {
    this.#radiusSquared = radius ** 2;
    this.#cellSize = radius * CELL_MARGIN;
    this.#axes = schema.types.map((shape) => [
      shape.indexOf("x"),
      shape.indexOf("y"),
      shape.indexOf("position"),
    ]);
  }

  /** Every slot in use is below this. */
  get slotCount(): number {
    return this.#entities.length;
  }

  entityAt(slot: number): ReadonlyEntity | undefined {
    return this.#entities[slot];
  }

  /** False for a seat, for the room's state, and for what was spawned since the frame. */
  has(entity: ReadonlyEntity): boolean {
    return this.#entities[entity.slot] === entity;
  }

  placeOf(entity: ReadonlyEntity): Point | undefined {
    if (!this.has(entity) || !this.#cellOf[entity.slot]) return undefined;
    const at = entity.slot * STRIDE;
    return { x: this.#places[at]!, y: this.#places[at + 1]! };
  }

  /** What has no position is in reach of any focus. */
  isInReach(slot: number, { x, y }: Point): boolean {
    return !this.#cellOf[slot] || this.#isNear(slot * STRIDE, x, y);
  }

  /** The present positions become those of a frame ago. */
  startFrame(): void {
    const places = this.#places;
    for (const cell of this.#stirred) {
      for (const slot of cell.moved) this.#keepPlace(places, slot);
      for (const slot of cell.left) this.#keepPlace(places, slot);
      cell.moved.length = cell.left.length = 0;
      if (cell.members.length === 0) this.#cells.delete(cell.key);
    }
    this.#stirred.length = this.placelessChanges.length = 0;
  }

  /** Takes an entity that was spawned, changed or despawned, once a frame at most. */
  put(entity: ReadonlyEntity): void {
    const { slot, shape, values } = entity;
    if (shape.index < PLAYER_TYPE) return;
    const isNew = !this.has(entity);
    if (!entity.alive) return isNew ? undefined : this.#vacate(slot);
    if (isNew) this.#occupy(entity);

    const axes = this.#axes[shape.index]!;
    const position = axes[2] < 0 ? undefined : (values[axes[2]] as Point | null);
    const x = axes[0] < 0 ? position?.x : values[axes[0]];
    const y = axes[1] < 0 ? position?.y : values[axes[1]];
    const hadPlace = !!this.#cellOf[slot];
    if (typeof x === "number" && typeof y === "number") {
      if (!hadPlace && this.placeless.delete(slot)) this.placelessChanges.push(slot);
      this.#move(slot, x, y);
    } else if (hadPlace || isNew) {
      this.#leaveCell(slot)?.left.push(slot);
      this.#places.fill(NaN, slot * STRIDE, slot * STRIDE + 2);
      this.placeless.add(slot);
      this.placelessChanges.push(slot);
    }
  }

  /** Adds the slots of what lies within the radius. */
  findNear({ x, y }: Point, found: number[]): void {
    if (Number.isNaN(x + y)) return;
    const column = this.#lineOf(x);
    const row = this.#lineOf(y);
    for (let across = column - 1; across <= column + 1; across++) {
      for (let down = row - 1; down <= row + 1; down++) {
        const cell = this.#cells.get(cellKey(across, down));
        if (!cell) continue;
        for (const slot of cell.members) if (this.#isNear(slot * STRIDE, x, y)) found.push(slot);
      }
    }
  }

  /**
   * Adds the slots of what crossed the rim in this frame, while the focus went from `before` to
   * `focus`. A slot may come twice.
   */
  findCrossings(before: Point, focus: Point, found: number[]): void {
    const isStill = before.x === focus.x && before.y === focus.y;
    const column = this.#lineOf(focus.x);
    const row = this.#lineOf(focus.y);
    const oldColumn = this.#lineOf(before.x);
    const oldRow = this.#lineOf(before.y);
    const hasFocus = !Number.isNaN(focus.x + focus.y);
    for (let across = column - 1; hasFocus && across <= column + 1; across++) {
      for (let down = row - 1; down <= row + 1; down++) {
        this.#crossingsIn(cellKey(across, down), isStill, before, focus, found);
      }
    }
    if (isStill || Number.isNaN(before.x + before.y)) return;
    for (let across = oldColumn - 1; across <= oldColumn + 1; across++) {
      for (let down = oldRow - 1; down <= oldRow + 1; down++) {
        const isDone =
          hasFocus && ((across - column + 1) & WRAP) <= 2 && ((down - row + 1) & WRAP) <= 2;
        if (!isDone) this.#crossingsIn(cellKey(across, down), false, before, focus, found);
      }
    }
  }

  #crossingsIn(key: number, isStill: boolean, before: Point, focus: Point, found: number[]): void {
    const cell = this.#cells.get(key);
    if (!cell) return;
    this.#crossingsOf(isStill ? cell.moved : cell.members, before, focus, found);
    if (cell.left.length > 0) this.#crossingsOf(cell.left, before, focus, found);
  }

  #crossingsOf(slots: readonly number[], before: Point, { x, y }: Point, found: number[]): void {
    const { x: oldX, y: oldY } = before;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index]!;
      const at = slot * STRIDE;
      // As numbers, the two answers are compared without a branch for each, which no CPU could guess.
      if (+this.#isNear(at, x, y) !== +this.#isNear(at + 2, oldX, oldY)) found.push(slot);
    }
  }

  #isNear(at: number, x: number, y: number): boolean {
    const across = this.#places[at]! - x;
    const down = this.#places[at + 1]! - y;
    return across * across + down * down <= this.#radiusSquared;
  }

  #lineOf(coordinate: number): number {
    return Math.floor(coordinate / this.#cellSize) & WRAP;
  }

  #keepPlace(places: Float64Array, slot: number): void {
    const at = slot * STRIDE;
    places[at + 2] = places[at]!;
    places[at + 3] = places[at + 1]!;
  }

  #move(slot: number, x: number, y: number): void {
    const places = this.#places;
    const at = slot * STRIDE;
    if (places[at] === x && places[at + 1] === y) return;
    places[at] = x;
    places[at + 1] = y;
    const key = cellKey(this.#lineOf(x), this.#lineOf(y));
    let cell = this.#cellOf[slot];
    if (cell?.key !== key) {
      this.#leaveCell(slot)?.left.push(slot);
      cell = this.#cells.get(key);
      if (!cell) this.#cells.set(key, (cell = { key, members: [], moved: [], left: [] }));
      this.#cellOf[slot] = cell;
      this.#indexInCell[slot] = cell.members.push(slot) - 1;
    }
    this.#stir(cell);
    cell.moved.push(slot);
  }

  /** Returns the cell that it was in. */
  #leaveCell(slot: number): Cell | undefined {
    const cell = this.#cellOf[slot];
    if (!cell) return undefined;
    const last = cell.members.pop()!;
    if (last !== slot) cell.members[(this.#indexInCell[last] = this.#indexInCell[slot]!)] = last;
    this.#cellOf[slot] = undefined;
    this.#stir(cell);
    return cell;
  }

  #stir(cell: Cell): void {
    if (cell.moved.length + cell.left.length === 0) this.#stirred.push(cell);
  }

  /** A frame may list a slot's new entity ahead of the despawn of its last. */
  #occupy(entity: ReadonlyEntity): void {
    const { slot } = entity;
    while (this.#entities.length <= slot) {
      this.#entities.push(undefined);
      this.#cellOf.push(undefined);
      this.#indexInCell.push(0);
    }
    if (this.#places.length <= slot * STRIDE) {
      const places = new Float64Array(2 * (slot + 1) * STRIDE);
      places.set(this.#places);
      this.#places = places;
    }
    this.#vacate(slot);
    this.#entities[slot] = entity;
    this.#places.fill(NaN, slot * STRIDE, (slot + 1) * STRIDE);
  }

  #vacate(slot: number): void {
    if (!this.#leaveCell(slot)) this.placeless.delete(slot);
    this.#entities[slot] = undefined;
  }
}
