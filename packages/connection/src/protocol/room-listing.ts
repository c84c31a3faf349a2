/** Facts about a room that clients can list and match, such as a map or a mode. */
export type RoomMetadata = Readonly<Record<string, string | number | boolean>>;

/** A room as a lobby shows it. */
export interface RoomListing {
  /** The server gives an unnamed room a name that starts with `~`. */
  readonly name: string;
  /** One of the server's `kinds`. Absent if the room is of none. */
  readonly kind?: string;
  /** The seats that are taken or held. Spectators do not count. */
  readonly players: number;
  readonly capacity: number;
  readonly locked: boolean;
  readonly metadata: RoomMetadata;
}
