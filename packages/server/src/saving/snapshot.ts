// Copies a room between two ticks. This is all of a save that holds up the next tick.
import { type EntityRecord, PLAYER_TYPE, type Shape } from "@rask/replication/internal-server";
import type { LiveRoom } from "../rooms/live-room.ts";
import { PLAYER_MEMBERS } from "../rooms/public-members.ts";
import type { Life } from "../rooms/room-saver.ts";
import type { Seat } from "../rooms/seat.ts";
import { toPlain } from "./plain-values.ts";
import { type Batch, BATCH_ROWS, type Snapshot } from "./save-format.ts";
import type { SavedRoom } from "./save.ts";
import { trafficOf } from "./traffic.ts";

export interface SnapshotParts {
  readonly life: Life;
  /** What `loadRoom` gets. */
  readonly options: unknown;
  readonly warn: (message: string) => void;
}

/** It throws `BAD_SAVE`, with the path of what cannot be saved. */
export function snapshotOf(
  room: LiveRoom,
  status: SavedRoom["status"],
  parts: SnapshotParts,
): Snapshot {
  const { name, kind, world, tick } = room;
  const { shape, handle, values } = world.state;
  const saved = {
    name,
    kind,
    status,
    life: parts.life,
    settings: toPlain(room.settings.all(), "room"),
    options: toPlain(parts.options, "The room's options"),
    nextId: world.nextId,
    departed: [...world.dismissed.words],
    state: toPlain(shape.toFields(values), "room.state"),
    stateProperties: propertiesOf(handle, (key) => shape.indexOf(key) >= 0, "room.state", parts),
    data: toPlain(room.face.data, "room.data"),
    seats: Array.from(room.seats.values(), (seat) => seatOf(seat, status, parts)),
    tickets: room.tickets
      .all()
      .map(({ user, ...rest }) => ({ ...rest, user: toPlain(user, "A ticket's user") })),
  };
  return { room: saved, batches: batchesOf(world.records, parts), tick };
}

function seatOf(seat: Seat, status: SavedRoom["status"], parts: SnapshotParts): object {
  const { id, spectator, plain, face, key, meter, own } = seat;
  const path = `room.${spectator ? "spectators" : "players"}.get(${id})`;
  const traffic = status === "stopped" ? trafficOf(seat, parts.life.id) : undefined;
  return {
    id,
    spectator,
    plain,
    address: meter.address,
    hashes: key.hashes,
    user: toPlain(face.user, `${path}.user`),
    params: toPlain(face.params, `${path}.params`),
    groups: [...seat.currentGroups()].filter((group) => typeof group === "string"),
    properties: propertiesOf(face, (name) => name in PLAYER_MEMBERS, "player", parts),
    own: own?.saved(),
    traffic: traffic && toPlain(traffic, path),
  };
}

function batchesOf(records: Iterable<EntityRecord>, parts: SnapshotParts): Batch[] {
  const batches: Batch[] = [];
  /** By type, the one that is being filled. */
  const open: Batch[] = [];
  for (const record of records) {
    const { shape } = record;
    if (shape.index <= PLAYER_TYPE) continue;
    let batch = open[shape.index];
    if (!batch || batch.rows.length === BATCH_ROWS) {
      batches.push(
        (batch = open[shape.index] = { type: shape.name, names: namesOf(shape), rows: [] }),
      );
    }
    batch.rows.push(rowOf(record, parts));
  }
  return batches;
}

const namesOf = ({ fields, jumps }: Shape): string[] =>
  fields.filter((_, at) => at !== jumps).map(({ name }) => name);

function rowOf(record: EntityRecord, parts: SnapshotParts): unknown[] {
  const { id, owner, shape, values, handle, group, priority } = record;
  const row: unknown[] = [id, owner ?? null];
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (at !== shape.jumps)
      row.push(typeof value === "object" ? toPlain(value, shape.name) : value);
  }
  // The handle has all fields but the count of teleports.
  const properties =
    Object.keys(handle).length < values.length
      ? undefined
      : propertiesOf(handle, (key) => shape.indexOf(key) >= 0, shape.name, parts);
  if (properties || group !== undefined || priority !== 1)
    row.push({ group, priority, properties });
  return row;
}

/** What game code has put on an object. One such as a physics body is for `onRoom` to make again. */
function propertiesOf(
  holder: object,
  isOwn: (key: string) => boolean,
  path: string,
  { warn }: SnapshotParts,
): unknown {
  const entries = Object.keys(holder)
    .filter((key) => !isOwn(key))
    .flatMap((key) => {
      try {
        return [[key, toPlain(holder[key as keyof object], `${path}.${key}`)]];
      } catch {
        warn(`${path}.${key} is no plain data, so a restored room will lack it.`);
        return [];
      }
    });
  return entries.length > 0 ? { $: "object", value: entries } : undefined;
}
