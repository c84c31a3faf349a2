// Copies a room between two ticks. This is all of a save that holds up the next tick.
import type { LiveRoom } from "../rooms/live-room.ts";
import { PLAYER_MEMBERS } from "../rooms/public-members.ts";
import type { Life } from "../rooms/room-saver.ts";
import type { Seat } from "../rooms/seat.ts";
import { batchesOf } from "./entity-batches.ts";
import { propertiesOf, toPlain } from "./plain-values.ts";
import type { Snapshot } from "./save-format.ts";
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
    stateProperties: propertiesOf(
      handle,
      (key) => shape.indexOf(key) >= 0,
      "room.state",
      parts.warn,
    ),
    data: toPlain(room.face.data, "room.data"),
    seats: Array.from(room.seats.values(), (seat) => seatOf(seat, status, parts)),
    tickets: room.tickets
      .all()
      .map(({ user, ...rest }) => ({ ...rest, user: toPlain(user, "A ticket's user") })),
  };
  return { room: saved, batches: batchesOf(world.records, parts.warn), tick };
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
    properties: propertiesOf(face, (name) => name in PLAYER_MEMBERS, "player", parts.warn),
    own: own?.saved(),
    traffic: traffic && toPlain(traffic, path),
  };
}
