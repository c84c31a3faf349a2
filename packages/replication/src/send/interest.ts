import type { EntityRecord } from "../world/entity-record.ts";
import { PLAYER_TYPE } from "../definition/schema.ts";
import type { View } from "./peer-view.ts";
import type { World } from "../world/world.ts";

/** Decides which entities each view shows. Seats and the room's state are not its business. */
export interface Interest {
  /** Called once a frame with what changed, before any `update`. */
  prepare?(changed: Iterable<EntityRecord>): void;
  update(view: View, changed: readonly EntityRecord[], fromScratch: boolean): void;
}

/** Asks a function about every entity in every frame, since its answer may depend on anything. */
export class FilterInterest implements Interest {
  readonly #world: World;
  readonly #sees: (player: number, record: EntityRecord) => boolean;

  constructor(world: World, sees: (player: number, record: EntityRecord) => boolean) {
    this.#world = world;
    this.#sees = sees;
  }

  update(view: View): void {
    for (const record of this.#world.records) {
      if (record.shape.index < PLAYER_TYPE) continue;
      view.show(record, record.owner === view.player || this.#sees(view.player, record));
    }
  }
}
