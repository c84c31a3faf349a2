import { PLAYER_TYPE } from "../definition/schema.ts";
import type { ReadonlyEntity, ReadonlyWorld } from "../world/frame.ts";
import type { Viewer } from "./entity-acks.ts";

/** Decides which entities each view shows. Seats and the room's state are not its business. */
export interface Interest {
  /** Called once a frame with what changed, before any `update`. */
  prepare?(changed: Iterable<ReadonlyEntity>): void;
  update(view: Viewer, changed: readonly ReadonlyEntity[], fromScratch: boolean): void;
}

/** Asks a function about every entity in every frame, since its answer may depend on anything. */
export class FilterInterest implements Interest {
  readonly #world: ReadonlyWorld;
  readonly #sees: (player: number, entity: ReadonlyEntity) => boolean;

  constructor(world: ReadonlyWorld, sees: (player: number, entity: ReadonlyEntity) => boolean) {
    this.#world = world;
    this.#sees = sees;
  }

  update(view: Viewer): void {
    for (const entity of this.#world.records) {
      if (entity.shape.index < PLAYER_TYPE) continue;
      view.show(entity, entity.owner === view.player || this.#sees(view.player, entity));
    }
  }
}
