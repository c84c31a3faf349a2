import { RaskError } from "@rask/connection";
import { type Fields, World } from "@rask/replication/internal-server";
import type { Kind } from "../kinds.ts";
import type { WorldMember } from "./public-members.ts";
import type { Player, Room } from "./room.ts";
import type { Seat } from "./seat.ts";

interface WorldRoom {
  readonly ofKind: Kind;
  readonly tick: number;
  readonly seats: ReadonlyMap<number, Seat>;
}

/** What game code can do with a room's state and entities. */
export class RoomWorld implements Pick<Room, WorldMember> {
  readonly world: World;
  readonly #room: WorldRoom;
  readonly #historyTicks: number;

  constructor(room: WorldRoom) {
    const { schema, limits, tickRate } = room.ofKind;
    const historyTicks = schema.input ? (limits.rewindMs * tickRate) / 1000 : 0;
    this.world = new World(schema, { maxEntities: limits.maxEntities, historyTicks });
    this.#room = room;
    this.#historyTicks = historyTicks;
  }

  get state(): Fields {
    return this.world.state.handle;
  }

  get entities(): Room["entities"] {
    return this.world.entities as never;
  }

  spawn(type: string, fields?: object): never {
    return this.world.spawn(type, fields as Fields).handle as never;
  }

  despawn(entity: object): void {
    this.world.despawn(this.world.recordOf(entity));
  }

  teleport(entity: object): void {
    this.world.recordOf(entity).teleport();
  }

  setPriority(entity: object, priority: number): void {
    if (!Number.isFinite(priority) || priority <= 0) {
      throw new RaskError("BAD_CALL", "A priority must be a number above 0.");
    }
    this.world.recordOf(entity).priority = priority;
  }

  setGroup(entity: object, group: string | undefined): void {
    this.world.recordOf(entity).setGroup(checkGroup(group));
  }

  rewind<E extends object>(player: Player, entities: Iterable<E>): E[] {
    const { ofKind, seats, tick: now } = this.#room;
    if (!ofKind.schema.input) {
      throw new RaskError(
        "BAD_CALL",
        "rewind needs a game with `input`, which says what was seen.",
      );
    }
    const claimed = seats.get(player.id)?.inputs?.viewTick ?? now;
    const tick = Math.max(claimed, now - this.#historyTicks);
    return Array.from(
      entities,
      (entity) => this.world.rewind(this.world.recordOf(entity), tick) as E,
    );
  }
}

export function checkGroup(group: string | undefined): string | undefined {
  if (group === undefined || typeof group === "string") return group;
  throw new RaskError("BAD_CALL", "A group's name must be text.");
}
