import { PLAYER_TYPE } from "../definition/schema.ts";
import { sharedMaskOf, SharedUpdates } from "../format/shared-updates.ts";
import type { StateEncoder, StateFormat } from "../format/state-format.ts";
import type { Frame, ReadonlyEntity, ReadonlyWorld } from "../world/frame.ts";
import type { InputBuffer } from "./input-buffer.ts";
import type { Interest } from "./interest.ts";
import { PeerView, type ViewSource } from "./peer-view.ts";
import { RecentChanges } from "./recent-changes.ts";
import { ScoreSorter } from "./score-sorter.ts";
import { Sightings } from "./sightings.ts";

/** The views of one world. It hands each frame's changes to those who see them. */
export class Audience implements ViewSource {
  readonly world: ReadonlyWorld;
  readonly sightings: Sightings = new Sightings();
  readonly sorter: ScoreSorter = new ScoreSorter();
  readonly recent: RecentChanges;
  /** The newest. */
  frame: Frame = { number: 0, tick: 0, changed: [] };
  readonly #views: Set<PeerView> = new Set();
  /** The groups of each view's player, as game code edits them, if any field is for a group. */
  readonly #groups: Map<PeerView, () => ReadonlySet<string>> = new Map();
  /** By type. */
  readonly #sharedMasks: readonly number[];
  /** Those that have not had a frame yet. */
  readonly #newViews: Set<PeerView> = new Set();
  readonly #encoders: Map<StateFormat<StateEncoder>, StateEncoder> = new Map();
  #interest: Interest | undefined;
  #interestIsNew: boolean = false;

  constructor(world: ReadonlyWorld) {
    this.world = world;
    this.#sharedMasks = world.schema.types.map(sharedMaskOf);
    this.recent = new RecentChanges(this.#sharedMasks);
  }

  /** The view fills with the next frame. */
  add(player: number, inputs?: InputBuffer, groupsOf?: () => ReadonlySet<string>): PeerView {
    const view = new PeerView(this, player, inputs);
    this.#views.add(view);
    this.#newViews.add(view);
    const hasGroups = this.world.schema.types.some((type) => type.groupMask);
    if (groupsOf && hasGroups) this.#groups.set(view, groupsOf);
    return view;
  }

  remove(view: PeerView): void {
    this.#views.delete(view);
    this.#newViews.delete(view);
    this.#groups.delete(view);
    for (const entity of view.shown()) view.show(entity, false);
  }

  /** All sessions of a format share one, and so what it has encoded. */
  encoderOf(format: StateFormat<StateEncoder>): StateEncoder {
    if (!this.#encoders.has(format)) this.#encoders.set(format, format.create(this.world.schema));
    return this.#encoders.get(format)!;
  }

  /** Without an interest, every peer sees everything. */
  setInterest(interest: Interest | undefined): void {
    this.#interest = interest;
    this.#interestIsNew = true;
  }

  /** Must get every frame. Its cost follows what changed. Write the views' packets right after it. */
  publish(frame: Frame): void {
    const interest = this.#interest;
    const interestIsNew = this.#interestIsNew;
    this.#interestIsNew = false;
    this.frame = frame;
    for (const encoder of this.#encoders.values()) encoder.startFrame(frame);

    const offer = interest || interestIsNew ? undefined : new SharedUpdates(frame.number - 1);
    let oldestBase = Infinity;
    for (const view of this.#views) oldestBase = Math.min(oldestBase, view.lapSent);
    this.recent.startFrame(frame, oldestBase);
    let takers = 0;
    for (const view of this.#views) {
      if (view.offerShared(offer)) takers++;
      else if (offer) view.takeChanges(frame);
    }
    const picks = !!interest && !interestIsNew && this.#offerPicks();
    for (const entity of frame.changed) {
      if (!entity.alive) this.#hideFromAll(entity);
      else if (!offer && !picks) this.#queueChange(entity);
      else if (offer && takers > 0) this.#shareChange(entity, offer);
    }
    for (const [view, groupsOf] of this.#groups) view.setGroups(groupsOf());
    this.#applyInterest(interest, interestIsNew);
    // Only now is it known who still sees each entity.
    if (picks) for (const entity of frame.changed) if (entity.alive) this.#handOutChange(entity);
  }

  /** False if no view takes them. */
  #offerPicks(): boolean {
    let isTaken = false;
    for (const view of this.#views) if (view.offerPicks()) isTaken = true;
    return isTaken;
  }

  #handOutChange(entity: ReadonlyEntity): void {
    const mask = this.#sharedMaskOf(entity);
    if (mask) this.sightings.handOut(entity, mask);
    else this.#queueChange(entity);
  }

  /** What changed in this frame, or 0 if not all of that can be shared. */
  #sharedMaskOf(entity: ReadonlyEntity): number {
    const { number } = this.frame;
    const mask = entity.wholeSince >= number ? -1 : entity.changedSince(number - 1);
    return mask & ~this.#sharedMasks[entity.shape.index]! ? 0 : mask;
  }

  /** Serves the views that take the shared updates. The others have the change queued already. */
  #shareChange(entity: ReadonlyEntity, updates: SharedUpdates): void {
    const mask = this.#sharedMaskOf(entity);
    if (!mask) return this.#queueChange(entity);
    if (updates.add(entity, mask)) return;
    for (const acks of this.sightings.of(entity)) {
      if (acks.viewer.player === entity.owner) acks.viewer.enqueue(acks);
    }
  }

  #queueChange(entity: ReadonlyEntity): void {
    for (const acks of this.sightings.of(entity))
      if (acks.queuedIn === 0) acks.viewer.enqueue(acks);
    if (entity.wholeSince === this.frame.number && isAlwaysShown(entity, this.#interest)) {
      for (const view of this.#views) view.show(entity, true);
    }
  }

  #hideFromAll(entity: ReadonlyEntity): void {
    const sightings = this.sightings.of(entity);
    while (sightings.length > 0) sightings.at(-1)!.viewer.show(entity, false);
  }

  /** An interest is game code, and may set another, which then starts with the next frame. */
  #applyInterest(interest: Interest | undefined, isNew: boolean): void {
    const { records } = this.world;
    const { changed } = this.frame;
    if (!interest && !isNew && this.#newViews.size === 0) return;
    interest?.prepare?.(isNew ? records : changed);
    for (const view of this.#views) {
      const fromScratch = this.#newViews.delete(view) || isNew;
      if (fromScratch) {
        for (const entity of records) if (isAlwaysShown(entity, interest)) view.show(entity, true);
      }
      interest?.update(view, changed, fromScratch);
    }
  }
}

function isAlwaysShown({ shape }: ReadonlyEntity, interest: Interest | undefined): boolean {
  return !interest || shape.index < PLAYER_TYPE;
}
