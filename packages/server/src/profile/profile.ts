/** Bytes sent to a room's players and spectators. All other numbers in it add up to `total`. */
export interface ProfileBytes {
  /** As in `player.stats.bytesSent`: without files, and without what is sent to plain clients. */
  readonly total: number;
  /**
   * By type and field, in fractions of a byte. `$header` says which fields follow. The types `$state`,
   * `$seat` and `$player` are the room's state, the list of players, and their own states.
   */
  readonly types: Readonly<Record<string, Readonly<Record<string, number>>>>;
  readonly events: Readonly<Record<string, number>>;
  /** By request. Refusals and errors are `$failure`. */
  readonly answers: Readonly<Record<string, number>>;
  /** Packets that went a second time, because the datagram lane was losing some or was on trial. */
  readonly copies: number;
  /** The packets' own headers, acknowledgements, and the ids of entities and events. */
  readonly headers: number;
}

/** What happened in a room during a stretch of time. */
export interface ProfileReport {
  readonly durationMs: number;
  readonly ticks: number;
  /** The time that a tick took to run the rules and to send. */
  readonly meanTickMs: number;
  readonly maxTickMs: number;
  readonly bytes: ProfileBytes;
  /** By name, how many events and requests found no listener, since the room opened in this process. */
  readonly unhandled: {
    readonly events: Readonly<Record<string, number>>;
    readonly requests: Readonly<Record<string, number>>;
  };
}

export interface RoomProfile {
  /** The figures since the last `read`, or since the profile began. */
  read(): ProfileReport;
  /**
   * The fields that a player is sent of an entity or of another's `state`. Undefined if it is out of that
   * player's sight.
   */
  visibleFields(player: { readonly id: number }, entity: object): string[] | undefined;
  stop(): void;
}
