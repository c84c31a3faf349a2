import { RaskError, type RoomListing } from "@rask/connection";
import { asRaskError, ROOMS, TO_LIST, unknownOptions } from "@rask/connection/internal-client";
import { LIST_ROOMS_OPTIONS, type ListRoomsOptions } from "../options.ts";
import { handshake } from "./handshake.ts";
import { partsOf } from "./socket.ts";

/** The rooms that are not hidden, on all servers of a cluster: at most 1,000. */
export async function listRooms(
  url: string,
  options: ListRoomsOptions = {},
): Promise<RoomListing[]> {
  const parts = partsOf(options);
  parts.warn(unknownOptions("listRooms", options, Object.keys(LIST_ROOMS_OPTIONS)));
  const [socket, rooms] = await handshake(parts, url, () => ({ purpose: TO_LIST }), ROOMS);
  socket.close(new RaskError("CLOSED", ""));
  try {
    return rooms.map((room) => ({
      ...room,
      locked: room.locked > 0,
      metadata: JSON.parse(room.metadata),
    }));
  } catch (error) {
    throw asRaskError(error, "BAD_MESSAGE");
  }
}
