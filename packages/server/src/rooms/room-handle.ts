import type { RoomMetadata } from "@rask/connection";

/** A room on any server of the cluster. */
export interface RoomHandle<User = unknown> {
  readonly name: string;
  /** One of the server's `kinds`, or undefined. */
  readonly kind: string | undefined;
  /**
   * Holds a player's seat for `limits.ticketMs`, and gives the ticket with which one client takes it.
   * `user` becomes `player.user`, as a copy, and `authenticate` is not asked.
   */
  reserve(
    ...options: undefined extends User ? [{ user?: User }?] : [{ user: User }]
  ): Promise<string>;
}

export interface CreateRoomOptions<Kind extends string = string> {
  /** Default: a new one that starts with `~`. */
  name?: string;
  kind?: Kind;
  metadata?: RoomMetadata;
  /** What `loadRoom` gets, as a copy. No client sees it. */
  options?: unknown;
  /** Sets `room.hidden` from the start, so that no search for a free seat finds it. Default false. */
  hidden?: boolean;
}

/** The rooms of the whole cluster, or of a server that stands alone. */
export interface RoomService<User = unknown, Kind extends string = string> {
  /**
   * Opens a room on any server, and resolves when it has loaded. It waits for its first player for
   * `limits.ticketMs`, or for its `keepAliveMs` if that is longer.
   */
  createRoom(options?: CreateRoomOptions<Kind>): Promise<RoomHandle<User>>;
  findRoom(name: string): Promise<RoomHandle<User> | undefined>;
}
