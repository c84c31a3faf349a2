/** Facts about a room that clients can list and match, such as a map or a mode. */
export type RoomMetadata = Readonly<Record<string, string | number | boolean>>;

/** A room as a lobby shows it. */
export interface RoomListing {
  /** The server gives an unnamed room a name that starts with `~`. */
  readonly name: string;
  readonly players: number;
  readonly capacity: number;
  readonly locked: boolean;
  readonly metadata: RoomMetadata;
}
