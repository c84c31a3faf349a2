import type { RoomListing, RoomMetadata } from "@rask/connection";

/** A room as its server publishes it. */
export interface RoomRecord extends RoomListing {
  /** Left out of listings and of requests for a free seat. */
  readonly hidden: boolean;
}

/** Where a room lives. */
export interface RoomPlace {
  /** The public address of the room's server. Absent if that is the server that asked. */
  readonly url?: string;
}

/** What a directory can ask of its server, or tell it. */
export interface DirectoryHost {
  /** The rooms that are running here, to register them again after an outage. */
  rooms(): RoomRecord[];
  /** Another server took this room's name while the directory was out of reach. */
  displaced(name: string): void;
  /** Another server has called `ask`. It never rejects. */
  answer(question: Uint8Array): Promise<Uint8Array>;
  /** Something failed in the background. */
  error(error: unknown): void;
}

/**
 * Knows which server has which room. One instance serves one server. While the directory is out of
 * reach, `claim`, `find`, `list`, `offers` and `ask` reject quickly, and the other methods do not fail.
 */
export interface RoomDirectory {
  /** Registers the server. Called once, before anything else. */
  open(host: DirectoryHost): Promise<void>;
  /**
   * Gives the room's place. A room that has none gets one in the same atomic step, on the server
   * with the least load. That claim lapses unless its server soon publishes the room.
   */
  claim(name: string): Promise<RoomPlace>;
  /** Gives the room's place, if it has one. */
  find(name: string): Promise<RoomPlace | undefined>;
  /** The published rooms of all live servers. */
  list(): Promise<(RoomRecord & RoomPlace)[]>;
  /**
   * Up to `count` rooms of the other live servers that have a free seat, are neither locked nor
   * hidden, are of this kind or of none, and whose metadata has all of `match`. Those whose names start
   * with `~` come first, and an empty `match` gets no others. Without it, a search calls `list`.
   */
  offers?(match: RoomMetadata, count: number, kind?: string): Promise<(RoomRecord & RoomPlace)[]>;
  /**
   * Hands the bytes to `answer` of the server at `url`, at most once, and gives its result. It rejects
   * at once if that server is gone, and else after `timeoutMs`. A cluster needs it for `kinds`,
   * `createRoom` and `findRoom`.
   */
  ask?(url: string, question: Uint8Array, timeoutMs: number): Promise<Uint8Array>;
  /** A room of this server opened or changed. */
  publish(room: RoomRecord): void;
  /** A room of this server closed, or a claim will not be used. */
  release(name: string): void;
  /** This server takes no new rooms from now on. */
  drain(): void;
  /** Releases all rooms of this server. */
  close(): Promise<void>;
}
