import { RaskError, type RoomListing } from "@rask/connection";
import { ROOMS, TO_LIST, unknownOptions } from "@rask/connection/internal-client";
import { abortable } from "../net/abortable.ts";
import { handshake } from "../net/handshake.ts";
import { termsOf } from "../net/join-terms.ts";
import { partsOf } from "../net/socket.ts";
import { LIST_ROOMS_OPTIONS, type ListRoomsOptions } from "../options.ts";
import { listingsOf } from "./listings.ts";

/** The rooms that are not hidden, on all servers of a cluster: at most 1,000. */
export async function listRooms(
  url: string,
  options: ListRoomsOptions = {},
): Promise<RoomListing[]> {
  const parts = partsOf(options);
  parts.warn(unknownOptions("listRooms", options, Object.keys(LIST_ROOMS_OPTIONS)));
  const capabilities = new Map(termsOf(parts.wire, { kind: options.kind }));
  return abortable(
    options.signal,
    (observe) => handshake(parts, url, () => ({ purpose: TO_LIST, capabilities }), ROOMS, observe),
    ([socket, message]) => {
      socket.close(new RaskError("CLOSED", ""));
      return listingsOf(parts, message);
    },
  );
}
