// Fills a new room from a save, under the definition of today.
import { RaskError } from "@rask/connection";
import { type Fields, fitted, type Shape } from "@rask/replication/internal-server";
import type { Kinds } from "../kinds.ts";
import type { Meter } from "../meter/meter.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import type { RoomPlan } from "../rooms/room-plan.ts";
import type { WholeSave, WholeSeat } from "./save-format.ts";
import type { SavedEntity } from "./save.ts";
import { restoreTraffic } from "./traffic.ts";

export interface RestoreParts {
  readonly meter: Meter;
  readonly warn: (message: string) => void;
}

/** After a crash, clients may know ids that the save does not. No room makes so many between two saves. */
const LOST_IDS = 2 ** 20;
/** A client that has missed more restores than this is told of a rollback. */
const MAX_PAST_LIVES = 16;

/** It also runs the game's `migrate`. */
export function planOf(save: WholeSave, kinds: Kinds): RoomPlan {
  const { name, tick, life, options, settings, status } = save;
  const kind = kinds.get(save.kind);
  const migrated = kind.migrate?.(save);
  if (migrated instanceof Promise) {
    migrated.catch(() => {});
    throw new RaskError("BAD_CALL", "migrate must edit the save at once, not with a promise.");
  }
  const follows = status === "stopped" ? [...life.follows, life.id].slice(-MAX_PAST_LIVES) : [];
  const { metadata } = settings;
  return { name, kind, metadata, options, isCreated: true, restored: { tick, follows } };
}

export function restore(room: LiveRoom, save: WholeSave, parts: RestoreParts): void {
  const { world, face } = room;
  const { state } = world;
  world.nextId = save.nextId + (save.status === "stopped" ? 0 : LOST_IDS);
  for (const [word, bits] of save.departed) world.dismissed.words.set(word, bits);
  Object.assign(room.settings, save.settings);
  Object.assign(state.handle, valuesOf(state.shape, save.state, save.stateProperties));
  face.data = save.data;
  for (const seat of save.seats) restoreSeat(room, seat, parts);
  for (const entity of save.entities) restoreEntity(room, entity, parts);
  for (const ticket of save.tickets) room.tickets.restore(ticket);
}

function restoreSeat(room: LiveRoom, saved: WholeSeat, { meter, warn }: RestoreParts): void {
  const { id, user, spectator, plain, own, traffic } = saved;
  const shape = room.ofKind.schema.params;
  const params = shape.toFields(shape.store(fitted(shape, saved.params), true));
  const seat = room.newSeat({
    id,
    user,
    params,
    spectator,
    plain,
    meter: meter.restoredSeat(saved.address),
  });
  room.roster.add(seat);
  seat.key.hashes = saved.hashes;
  Object.assign(seat.face, saved.properties, { groups: new Set(saved.groups) });
  if (own) seat.own?.restore(own);
  if (traffic) restoreTraffic(seat, traffic, warn);
  seat.restored();
}

function restoreEntity({ world }: LiveRoom, saved: SavedEntity, { warn }: RestoreParts): void {
  const { type, id, owner, fields, properties } = saved;
  const shape = world.schema.entityType(type);
  if (!shape) return warn(`The game has no entity "${type}" any more, so saved ones are dropped.`);
  const given = { ...fitted(shape, { ...properties, ...fields }), owner };
  const record = world.spawn(type, given, id ?? world.newId());
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (shape.indexOf(key) < 0) record.handle[key] = value;
  }
  record.priority = saved.priority ?? 1;
  record.setGroup(saved.group);
}

/** A property of game code's own may have become a field. */
function valuesOf(shape: Shape, fields: Fields, properties: Fields | undefined): Fields {
  return { ...properties, ...fitted(shape, { ...properties, ...fields }) };
}
