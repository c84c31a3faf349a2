import type { ReadonlyEntity } from "../world/frame.ts";
import type { EntityAcks } from "./entity-acks.ts";

const NONE: readonly EntityAcks[] = [];

/** Who sees each entity, so that a change costs only as much as it has onlookers. */
export class Sightings {
  readonly #byEntity: Map<ReadonlyEntity, EntityAcks[]> = new Map();

  of(entity: ReadonlyEntity): readonly EntityAcks[] {
    return this.#byEntity.get(entity) ?? NONE;
  }

  add(acks: EntityAcks): void {
    if (!this.#byEntity.get(acks.entity)?.push(acks)) this.#byEntity.set(acks.entity, [acks]);
  }

  remove(acks: EntityAcks): void {
    const all = this.#byEntity.get(acks.entity)!;
    all[all.lastIndexOf(acks)] = all.at(-1)!;
    all.pop();
    if (all.length === 0) this.#byEntity.delete(acks.entity);
  }
}
