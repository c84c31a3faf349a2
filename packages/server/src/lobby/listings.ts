import type { RoomMetadata } from "@rask/connection";
import {
  type Extension,
  type Payload,
  ROOM_KINDS,
  ROOMS,
  WATCH,
  type Wire,
} from "@rask/connection/internal-server";
import type { RoomRecord } from "../directory/room-directory.ts";
import { matches } from "../rooms/metadata.ts";

/** Which rooms a client wants to see. */
export interface RoomFilter {
  /** Undefined for all kinds. */
  readonly kind: string | undefined;
  readonly match: RoomMetadata | undefined;
}

export const MAX_LISTED_ROOMS = 1000;

export function isListed(room: RoomRecord, { kind, match }: RoomFilter): boolean {
  const isOfKind = kind === undefined || room.kind === kind;
  return isOfKind && !room.hidden && matches(room.metadata, match);
}

export function packRooms(
  wire: Wire,
  records: readonly RoomRecord[],
  watch?: Payload<typeof WATCH>,
): Extension {
  const capabilities = new Map<string, Uint8Array>();
  const kinds = records.map(({ kind }) => kind ?? "");
  if (kinds.some(Boolean)) capabilities.set(ROOM_KINDS.name, wire.bytesOf(ROOM_KINDS, kinds));
  if (watch) capabilities.set(WATCH.name, wire.bytesOf(WATCH, watch));
  const rooms = records.map((room) => ({
    ...room,
    locked: +room.locked,
    metadata: JSON.stringify(room.metadata),
  }));
  return wire.pack(ROOMS, { rooms, capabilities });
}
