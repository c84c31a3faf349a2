import type { IncomingMessage } from "node:http";
import type { Clock, CreateLinkDetector, DatagramTransport } from "@rask/connection";
import type { Codec } from "@rask/protocol-codec";
import type { Game } from "@rask/replication";
import type { RoomDirectory } from "./directory/room-directory.ts";
import type { Limits } from "./limits.ts";
import type { Logger } from "./logger.ts";
import type { ResourceFolder } from "./resources/folder/option.ts";
import type { Room } from "./rooms/room.ts";

export interface AuthenticationRequest {
  readonly token: string | undefined;
  /**
   * Undefined if the client asks for the list of rooms or for any free seat. If that seat is found
   * in a named room, a second call has its name.
   */
  readonly room: string | undefined;
  /** The client's IP address. See `trustProxy`. */
  readonly address: string;
  readonly request: IncomingMessage;
}

type Nobody = undefined | null | false;

export interface ServerOptions<G extends Game = Game, User = unknown> {
  /** The result of `defineGame`. Clients must have the same, unless `admitOutdated` is set. */
  game?: G;
  /** Lets in clients whose game differs only by parts that were added or removed. Default false. */
  admitOutdated?: boolean;
  /** Called for each new room, before its first player joins. A promise is not awaited. */
  onRoom?(room: Room<G, User>): unknown;
  /** The game's assets. `{ folder }` serves every file, and a string only PNG, MP3 and Spine. */
  resources?: string | ResourceFolder;
  /** The same as `resources.watch`, for either form. */
  watchResources?: boolean;
  /** Default 2. A room can set its own. */
  roomCapacity?: number;
  /** Steps a second. Default 30. */
  tickRate?: number;
  /** How often a second state and events are sent. Default and at most `tickRate`. */
  sendRate?: number;
  /** Whether clients that know only the plain protocol get in. Default: only without a `game`. */
  plainClients?: boolean;
  /** Returns `player.user`. It refuses by throwing, hanging, or returning nothing or false. */
  authenticate?(request: AuthenticationRequest): User | Nobody | Promise<User | Nobody>;
  /** The origins whose pages may connect, such as `https://game.example`. Default: all. */
  origins?: readonly string[];
  /** Takes a client's address from the last entry of `X-Forwarded-For`. Default false. */
  trustProxy?: boolean;
  limits?: Partial<Limits>;
  logger?: Logger;
  /** Gets the exceptions of game code and the files that are refused in a watched folder. */
  onError?(error: unknown, room: Room<G, User> | undefined): unknown;
  /** The server does not close it. */
  datagrams?: DatagramTransport;
  /** A room directory that several servers share. The server opens and closes it. */
  cluster?: RoomDirectory;
  codec?: Codec;
  createLossDetector?: CreateLinkDetector;
  clock?: Clock;
}

export const OPTION_NAMES = [
  "game",
  "admitOutdated",
  "onRoom",
  "resources",
  "watchResources",
  "roomCapacity",
  "tickRate",
  "sendRate",
  "plainClients",
  "authenticate",
  "origins",
  "trustProxy",
  "limits",
  "logger",
  "onError",
  "datagrams",
  "cluster",
  "codec",
  "createLossDetector",
  "clock",
] as const satisfies (keyof ServerOptions)[];
