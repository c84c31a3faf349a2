import { PLAYER_TYPE } from "../definition/schema.ts";
import { SharedUpdates } from "../format/shared-updates.ts";
import type { Frame, ReadonlyEntity } from "../world/frame.ts";

/** A format can copy a whole page at once. Smaller ones are cut less often, but each has a head. */
const PAGE_ENTITIES = 48;
/** With fewer ordinary entities than this, a queue is as cheap as a lap. */
const MIN_LAP_ENTITIES = 64;

/** The updates of the entities in a range of ids, for peers that have them as of one frame. */
export interface Page {
  readonly updates: SharedUpdates;
  /** The range ends before this id. */
  readonly endId: number;
}

/** The index of the first item whose id is at least `id`, in a list that is in order of id. */
export function indexFrom(items: readonly { readonly id: number }[], id: number): number {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (items[middle]!.id < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** What has changed since the oldest frame that a lap builds on. All the laps of a world share it. */
export class RecentChanges {
  /** By type, the fields whose changes can be shared. */
  readonly #sharedMasks: readonly number[];
  #frame: Frame = { number: 0, tick: 0, changed: [] };
  /** Alive, in order of id and without seats. Undefined while no view has asked in this frame. */
  #entities: ReadonlyEntity[] | undefined;
  #exceptions: ReadonlyEntity[] = [];
  /** Of each page but the last, whose range has no end. */
  #lastOfPages: ReadonlyEntity[] = [];
  /** By base, and then by number. */
  #pages: Map<number, Page[]> = new Map();

  constructor(sharedMasks: readonly number[]) {
    this.#sharedMasks = sharedMasks;
  }

  /** Those that cannot just wait for their turn in a lap. */
  get exceptions(): readonly ReadonlyEntity[] {
    if (!this.#entities) this.#collect([]);
    return this.#exceptions;
  }

  get suitsLap(): boolean {
    if (this.#frame.changed.length < MIN_LAP_ENTITIES) return false;
    const { length } = this.exceptions;
    return this.#entities!.length - length >= Math.max(length, MIN_LAP_ENTITIES);
  }

  /** `oldestBase` is Infinity if no view is on a lap. */
  startFrame(frame: Frame, oldestBase: number): void {
    const earlier = this.#entities;
    this.#frame = frame;
    this.#entities = undefined;
    if (earlier) {
      this.#exceptions = [];
      this.#lastOfPages = [];
      this.#pages = new Map();
    }
    if (oldestBase === Infinity) return;
    const isKept = ({ lastChangedIn }: ReadonlyEntity): boolean =>
      lastChangedIn > oldestBase && lastChangedIn < frame.number;
    this.#collect(earlier?.filter(isKept) ?? []);
  }

  /** Whether a change is as urgent as any other, and the same for all who see it. */
  isOrdinary({ priority, shape }: ReadonlyEntity, mask: number): boolean {
    return (
      priority === 1 && shape.index >= PLAYER_TYPE && !(mask & ~this.#sharedMasks[shape.index]!)
    );
  }

  /** The number of the page whose range holds an id. */
  pageNumberOf(id: number): number {
    return indexFrom(this.#lastOfPages, id);
  }

  page(number: number, base: number): Page {
    let pages = this.#pages.get(base);
    if (!pages) this.#pages.set(base, (pages = []));
    return (pages[number] ??= this.#pageFrom(number * PAGE_ENTITIES, base));
  }

  #pageFrom(start: number, base: number): Page {
    const entities = this.#entities!;
    const updates = new SharedUpdates(base);
    const end = Math.min(start + PAGE_ENTITIES, entities.length);
    for (let at = start; at < end; at++) {
      const entity = entities[at]!;
      const { shape, wholeSince } = entity;
      if (base < wholeSince && wholeSince <= this.#frame.number) continue;
      updates.add(entity, entity.changedSince(base) & this.#sharedMasks[shape.index]!);
    }
    return { updates, endId: end < entities.length ? entities[end - 1]!.id + 1 : Infinity };
  }

  #collect(earlier: readonly ReadonlyEntity[]): void {
    const { changed, number } = this.#frame;
    const all = [...earlier, ...changed].filter(({ alive }) => alive);
    if (earlier.length > 0) all.sort((a, b) => a.id - b.id);
    this.#exceptions = all.filter(
      (entity) =>
        entity.wholeSince === number || !this.isOrdinary(entity, entity.changedSince(number - 1)),
    );
    const entities = (this.#entities = all.filter(({ shape }) => shape.index >= PLAYER_TYPE));
    for (let end = PAGE_ENTITIES; end < entities.length; end += PAGE_ENTITIES) {
      this.#lastOfPages.push(entities[end - 1]!);
    }
  }
}
