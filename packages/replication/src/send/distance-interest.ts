import { PLAYER_TYPE } from "../definition/schema.ts";
import type { ReadonlyEntity, ReadonlyWorld } from "../world/frame.ts";
import type { Viewer } from "./entity-acks.ts";
import { EntityGrid, type Point } from "./entity-grid.ts";
import type { Interest } from "./interest.ts";

export interface DistanceRules {
  readonly radius: number;
  readonly focusOf?: (player: number) => Point | undefined;
  /** Asked in every frame about what is near, since its answer may depend on anything. */
  readonly filter?: (player: number, entity: ReadonlyEntity) => boolean;
}

/** How a view was last updated. */
interface Sight {
  readonly round: number;
  readonly focus: Point;
  /** Only under a filter. Without one, what a view shows follows from its focus. */
  readonly shown: readonly ReadonlyEntity[];
}

const NOWHERE: Point = { x: NaN, y: NaN };
const NONE: readonly never[] = [];

const byId = (a: ReadonlyEntity, b: ReadonlyEntity): number => a.id - b.id;

/**
 * Shows a player what lies within a radius, its own entities, and those without a position. A view
 * costs what moved in the cells around it, or all that is in them if it has moved or has a filter.
 */
export class DistanceInterest implements Interest {
  readonly #world: ReadonlyWorld;
  readonly #grid: EntityGrid;
  readonly #focusOf: (player: number) => Point | undefined;
  readonly #filter: DistanceRules["filter"];
  readonly #sights: WeakMap<Viewer, Sight> = new WeakMap();
  /** By slot, as of the frame, or 0. */
  readonly #owners: number[] = [];
  /** By player, the slots that it got or lost in this frame. */
  #handovers: Map<number, number[]> = new Map();
  /** By slot. A survey marks with numbers of its own, so none has to clear them. */
  readonly #marks: number[] = [];
  #lastMark: number = 0;
  /** Counts the frames. */
  #round: number = 0;

  constructor(world: ReadonlyWorld, { radius, focusOf, filter }: DistanceRules) {
    this.#world = world;
    this.#grid = new EntityGrid(world, radius);
    this.#filter = filter;
    this.#focusOf = focusOf ?? ((player) => this.#ownPlace(player));
  }

  prepare(changed: Iterable<ReadonlyEntity>): void {
    const grid = this.#grid;
    const owners = this.#owners;
    this.#round++;
    if (this.#handovers.size > 0) this.#handovers = new Map();
    grid.startFrame();
    for (const entity of changed) {
      const { slot, owner = 0 } = entity;
      const before = grid.has(entity) ? owners[slot]! : 0;
      grid.put(entity);
      if (!grid.has(entity)) continue;
      while (owners.length < grid.slotCount) this.#marks[owners.push(0) - 1] = 0;
      owners[slot] = owner;
      if (owner === before) continue;
      this.#handOver(slot, before);
      this.#handOver(slot, owner);
    }
  }

  update(view: Viewer, _changed: readonly ReadonlyEntity[], fromScratch: boolean): void {
    const given = this.#focusOf(view.player);
    const focus = given ? { x: +given.x, y: +given.y } : NOWHERE;
    const sight = this.#sights.get(view);
    // The grid remembers one frame, which is too little for a view that has missed one.
    const last = !fromScratch && sight?.round === this.#round - 1 ? sight : undefined;
    let shown: readonly ReadonlyEntity[] = NONE;
    if (this.#filter) shown = this.#survey(view, focus, last?.shown);
    else if (last) this.#follow(view, last.focus, focus);
    else this.#survey(view, focus, undefined);
    this.#sights.set(view, { round: this.#round, focus, shown });
  }

  /** Shows and hides what has crossed the rim, or has a new owner, or got or lost its position. */
  #follow(view: Viewer, before: Point, focus: Point): void {
    const grid = this.#grid;
    const slots = grid.placelessChanges.slice();
    for (const slot of this.#handovers.get(view.player) ?? NONE) slots.push(slot);
    grid.findCrossings(before, focus, slots);
    if (slots.length === 0) return;
    const mark = ++this.#lastMark;
    const entering: ReadonlyEntity[] = [];
    for (const slot of slots) {
      const entity = grid.entityAt(slot)!;
      if (this.#marks[slot] === mark || !entity.alive) continue;
      this.#marks[slot] = mark;
      if (this.#owners[slot] === view.player || grid.isInReach(slot, focus)) entering.push(entity);
      else view.show(entity, false);
    }
    this.#showAll(view, entering);
  }

  /** Finds all that the view should show, and returns that. `shown` is what it does, if known. */
  #survey(view: Viewer, focus: Point, shown?: readonly ReadonlyEntity[]): ReadonlyEntity[] {
    const grid = this.#grid;
    const marks = this.#marks;
    const visible = this.#visibleTo(view.player, focus);
    const entering = ++this.#lastMark;
    const staying = ++this.#lastMark;
    for (const { slot } of visible) marks[slot] = entering;
    for (const entity of shown ?? view.shown()) {
      if (!entity.alive || !grid.has(entity)) continue;
      if (marks[entity.slot]! < entering) view.show(entity, false);
      else if (shown) marks[entity.slot] = staying;
    }
    this.#showAll(
      view,
      visible.filter(({ slot, alive }) => alive && marks[slot] === entering),
    );
    return visible;
  }

  #visibleTo(player: number, focus: Point): ReadonlyEntity[] {
    const grid = this.#grid;
    const filter = this.#filter;
    const slots = [...grid.placeless];
    grid.findNear(focus, slots);
    const visible: ReadonlyEntity[] = [];
    for (const slot of slots) {
      const entity = grid.entityAt(slot)!;
      if (!entity.alive || entity.owner === player) continue;
      if (!filter || filter(player, entity)) visible.push(entity);
    }
    for (const entity of this.#world.ownedBy(player)) if (grid.has(entity)) visible.push(entity);
    return visible;
  }

  /** A peer hears of one frame's spawns in the order in which they were made. */
  #showAll(view: Viewer, entities: ReadonlyEntity[]): void {
    if (entities.length > 1) entities.sort(byId);
    for (const entity of entities) view.show(entity, true);
  }

  #handOver(slot: number, player: number): void {
    if (player !== 0 && !this.#handovers.get(player)?.push(slot)) {
      this.#handovers.set(player, [slot]);
    }
  }

  /** The player's oldest entity with a position, or else its own state. */
  #ownPlace(player: number): Point | undefined {
    let ownState: Point | undefined;
    for (const entity of this.#world.ownedBy(player)) {
      const place = this.#grid.placeOf(entity);
      if (entity.shape.index === PLAYER_TYPE) ownState = place;
      else if (place) return place;
    }
    return ownState;
  }
}
