import { PLAYER_TYPE } from "../definition/schema.ts";
import type { StateEncoder } from "../format/state-format.ts";
import type { EntityAcks } from "./entity-acks.ts";
import { indexFrom, type RecentChanges } from "./recent-changes.ts";

/** A range of ids whose carried entities the peer was sent as of `frame`. */
interface Stretch {
  startId: number;
  endId: number;
  readonly frame: number;
  /** The last frame up to that one with a packet, since a format can build on no other. */
  base: number;
  /** The base that it had until then, or 0. */
  readonly before: number;
}

/** An entity that keeps its own record. */
interface Loose {
  readonly id: number;
  readonly acks: EntityAcks;
  /** The frame of the lap's last visit, if the peer was up to date with it then, or else 0. */
  currentIn: number;
  isLoose: boolean;
}

/** What a lap's visit made of a loose entity. Only one that is "ordinary" may be carried again. */
export type Visit = "no room" | "behind" | "current" | "ordinary";

/** A seat shares its id with a player's own state, and comes first. */
const inOrder = (a: Loose, b: Loose): number =>
  a.id - b.id || a.acks.entity.shape.index - b.acks.entity.shape.index;

/**
 * How a view that shows everything, on an ordered stream, gets by on too small a budget. Entities of
 * equal priority take turns in any case, so it goes round their ids and takes shared updates. It notes
 * frames for ranges of ids, and nothing for each entity that it carries.
 */
export class Lap {
  readonly #recent: RecentChanges;
  readonly #player: number;
  /** They cover all ids. The first has waited longest. */
  readonly #stretches: Stretch[];
  readonly #loose: Map<EntityAcks, Loose> = new Map();
  #looseList: Loose[] = [];
  #isTidy: boolean = true;
  #lastPacketIn: number;

  /** It carries all that is not in `loose`, which the peer has as `start` says. */
  constructor(
    recent: RecentChanges,
    player: number,
    start: Pick<Stretch, "frame" | "base" | "before">,
    loose: Iterable<EntityAcks>,
  ) {
    this.#recent = recent;
    this.#player = player;
    this.#stretches = [
      { startId: 0, endId: Infinity, frame: start.frame, base: start.base, before: start.before },
    ];
    this.#lastPacketIn = start.base;
    for (const acks of loose) if (acks.phase === "seen") this.#addLoose(acks, 0);
  }

  /** The frame up to which it has sent all that it carries. */
  get sent(): number {
    return this.#stretches[0]!.frame;
  }

  carries(acks: EntityAcks): boolean {
    return acks.phase === "seen" && !this.#loose.has(acks);
  }

  /** The frame that the peer was last sent of an entity that is carried, or else 0. */
  frameOf(acks: EntityAcks): number {
    const frame = this.carries(acks) ? this.#stretchOf(acks).frame : 0;
    return frame >= acks.since ? frame : 0;
  }

  /** A packet is being written. */
  notePacket(frame: number): void {
    const stretches = this.#stretches;
    for (let at = stretches.length - 1; stretches[at]?.frame === frame; at--)
      stretches[at]!.base = frame;
    this.#lastPacketIn = frame;
  }

  /** Hands an entity back to its own record. */
  loosen(acks: EntityAcks): void {
    if (!this.carries(acks)) return;
    const { frame, base, before } = this.#stretchOf(acks);
    if (frame < acks.since) return this.#addLoose(acks, 0);
    if (base > acks.sent) {
      acks.sent = acks.sentByLap = base;
      acks.base = before;
    }
    this.#addLoose(acks, frame);
  }

  /** Queues the loose entities that have changed, and lets go of those that have left. */
  pollLoose(frame: number): void {
    for (const loose of this.#looseList) {
      const { acks } = loose;
      if (!loose.isLoose) continue;
      if (acks.phase !== "seen") this.#dropLoose(loose);
      else if (acks.entity.lastChangedIn >= frame) acks.viewer.enqueue(acks);
    }
  }

  /**
   * Brings the first stretch up to `frame`, as far as there is room. Without an encoder there is none,
   * and it passes only what has not changed. Returns whether it got to the end.
   */
  advance(
    frame: number,
    encoder: StateEncoder | undefined,
    visit: (acks: EntityAcks, lastVisit: number) => Visit,
  ): boolean {
    const stretch = this.#stretches[0]!;
    const list = this.#tidyList();
    let id = stretch.startId;
    for (let at = indexFrom(list, id); ; at++) {
      const loose = list[at];
      const stopId = Math.min(loose?.id ?? Infinity, stretch.endId);
      if (id < stopId) id = this.#run(stretch, id, stopId, encoder);
      if (id < stopId || !loose || loose.id >= stretch.endId) break;
      const outcome = visit(loose.acks, stretch.frame);
      if (outcome === "no room") break;
      // A carried entity is predicted from both of its stretch's frames, so that takes two visits.
      if (outcome === "ordinary" && loose.currentIn === stretch.frame) this.#dropLoose(loose);
      loose.currentIn = outcome === "behind" ? 0 : frame;
      if (loose.acks.entity.shape.index >= PLAYER_TYPE) id = loose.id + 1;
    }
    return this.#pass(id, frame);
  }

  /** Writes the updates of a range of carried entities, and returns the id that it got to. */
  #run(
    { frame, base, before }: Stretch,
    id: number,
    stopId: number,
    encoder?: StateEncoder,
  ): number {
    const first = this.#recent.pageNumberOf(id);
    for (let number = first; id < stopId; number++) {
      const { updates, endId } = this.#recent.page(number, frame);
      const { entities } = updates;
      const end = endId <= stopId ? entities.length : indexFrom(entities, stopId);
      let from = updates.nextFor(this.#player, number === first ? indexFrom(entities, id) : 0);
      if (from < end && encoder)
        from = encoder.addShared(
          updates,
          this.#player,
          from,
          base,
          before < base ? before : 0,
          end,
        );
      if (from < end) return entities[from]!.id;
      id = Math.min(endId, stopId);
    }
    return id;
  }

  /** Moves the first stretch's ids below `id` to the back. Returns whether those were all. */
  #pass(id: number, frame: number): boolean {
    const stretches = this.#stretches;
    const first = stretches[0]!;
    const last = stretches[stretches.length - 1]!;
    const { startId, endId, base: before } = first;
    if (id === startId) return false;
    if (last.frame === frame && last.before === before && last.endId === startId) last.endId = id;
    else stretches.push({ startId, endId: id, frame, base: this.#lastPacketIn, before });
    if (id === endId) stretches.shift();
    else first.startId = id;
    return id === endId;
  }

  #stretchOf({ entity: { id } }: EntityAcks): Stretch {
    return this.#stretches.find(({ startId, endId }) => startId <= id && id < endId)!;
  }

  #addLoose(acks: EntityAcks, currentIn: number): void {
    const loose = { id: acks.entity.id, acks, currentIn, isLoose: true };
    this.#loose.set(acks, loose);
    this.#looseList.push(loose);
    this.#isTidy = false;
  }

  #dropLoose(loose: Loose): void {
    loose.isLoose = false;
    this.#loose.delete(loose.acks);
    this.#isTidy = false;
  }

  #tidyList(): readonly Loose[] {
    if (!this.#isTidy) this.#looseList = this.#looseList.filter((it) => it.isLoose).sort(inOrder);
    this.#isTidy = true;
    return this.#looseList;
  }
}
