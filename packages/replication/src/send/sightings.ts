import type { ReadonlyEntity } from "../world/frame.ts";
import type { EntityAcks, Viewer } from "./entity-acks.ts";

/** The views that show one entity. */
interface Onlookers {
  readonly acks: EntityAcks[];
  /** Those of `acks`, so that a change is handed out without a look at each record. */
  readonly viewers: Viewer[];
  /** The frame in which the last of them began to. */
  shownIn: number;
}

const NONE: readonly EntityAcks[] = [];

/** Who sees each entity, so that a change costs only as much as it has onlookers. */
export class Sightings {
  readonly #byEntity: Map<ReadonlyEntity, Onlookers> = new Map();

  of(entity: ReadonlyEntity): readonly EntityAcks[] {
    return this.#byEntity.get(entity)?.acks ?? NONE;
  }

  add(acks: EntityAcks): void {
    let all = this.#byEntity.get(acks.entity);
    if (!all) this.#byEntity.set(acks.entity, (all = { acks: [], viewers: [], shownIn: 0 }));
    all.acks.push(acks);
    all.viewers.push(acks.viewer);
    all.shownIn = acks.since;
  }

  remove(acks: EntityAcks): void {
    const { acks: all, viewers } = this.#byEntity.get(acks.entity)!;
    const at = all.lastIndexOf(acks);
    all[at] = all.at(-1)!;
    viewers[at] = viewers.at(-1)!;
    all.pop();
    viewers.pop();
    if (all.length === 0) this.#byEntity.delete(acks.entity);
  }

  /** Gives each onlooker the public fields of `mask` as a pick, or else queues the entity for it. */
  handOut(entity: ReadonlyEntity, mask: number): void {
    const all = this.#byEntity.get(entity);
    if (!all) return;
    const { viewers, shownIn } = all;
    const publicMask = mask & entity.shape.publicMask;
    const owner = publicMask === mask ? undefined : entity.owner;
    for (let at = 0; at < viewers.length; at++) {
      const viewer = viewers[at]!;
      const needsMore = viewer.player === owner;
      if (!needsMore && (publicMask === 0 || viewer.pick(entity, publicMask, shownIn))) continue;
      const acks = all.acks[at]!;
      if (needsMore || !viewer.pick(entity, publicMask, acks.since)) viewer.enqueue(acks);
    }
  }
}
