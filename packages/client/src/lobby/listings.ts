import type { RoomListing } from "@rask/connection";
import {
  asRaskError,
  type Payload,
  ROOM_KINDS,
  type ROOMS,
  type Wire,
} from "@rask/connection/internal-client";
import type { Parts } from "../net/socket.ts";

export type RoomsMessage = Payload<typeof ROOMS>;

/** The rooms of a message that are of the kind asked for. A server may not know that option. */
export function listingsOf({ wire, options }: Parts, message: RoomsMessage): RoomListing[] {
  return read(wire, message).filter(({ kind }) => !options.kind || kind === options.kind);
}

function read(wire: Wire, { rooms, capabilities }: RoomsMessage): RoomListing[] {
  const kinds = wire.capability(capabilities, ROOM_KINDS) ?? [];
  try {
    return rooms.map((room, at) => ({
      ...room,
      ...(kinds[at] ? { kind: kinds[at] } : {}),
      locked: room.locked > 0,
      metadata: JSON.parse(room.metadata),
    }));
  } catch (error) {
    throw asRaskError(error, "BAD_MESSAGE");
  }
}
