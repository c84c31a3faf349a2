import type { IncomingMessage } from "node:http";
import type { Clock, CreateLinkDetector, DatagramTransport, RoomMetadata } from "@rask/connection";
import type { Codec } from "@rask/protocol-codec";
import type { Game, ParamsOf } from "@rask/replication";
import type { RoomDirectory } from "./directory/room-directory.ts";
import type { Limits } from "./limits.ts";
import type { Logger } from "./logger.ts";
import type { ResourceFolder } from "./resources/folder/option.ts";
import type { Room } from "./rooms/room.ts";
import type { SavedRoom } from "./saving/save.ts";
import type { RoomStore } from "./stores/room-store.ts";

export interface AuthenticationRequest<G extends Game = Game> {
  readonly token: string | undefined;
  /**
   * Undefined if the client asks for the list of rooms or for any free seat. If that seat is found
   * in a named room, a second call has its name.
   */
  readonly room: string | undefined;
  /** One of the server's `kinds`, or undefined. */
  readonly kind: string | undefined;
  /** Empty if the client asks for the list of rooms. */
  readonly params: Readonly<Partial<ParamsOf<G>> & Record<string, unknown>>;
  /** The client's IP address. See `trustProxy`. */
  readonly address: string;
  readonly request: IncomingMessage;
}

export interface LoadRequest {
  readonly name: string;
  /** From `createRoom`, or the `match` of the client that an unnamed room is opened for. */
  readonly metadata: RoomMetadata;
  /** From `createRoom`. Undefined in a room that a client opens. */
  readonly options: unknown;
}

/** Without a `loadRoom`, a caller of `onRoom` may leave it out. */
type Given<Loaded> = unknown extends Loaded ? [loaded?: Loaded] : [loaded: Loaded];

/** What the rooms of one kind have in common. */
export interface KindOptions<G extends Game = Game, User = unknown, Loaded = unknown> {
  /** The result of `defineGame`. Clients must have the same, unless `admitOutdated` is set. */
  game?: G;
  /** Lets in clients whose game differs only by parts that were added or removed. Default false. */
  admitOutdated?: boolean;
  /** Awaited before `onRoom`, which gets its result. Joins wait for it, and a throw refuses them. */
  loadRoom?(request: LoadRequest): Loaded | PromiseLike<Loaded>;
  /** Called for each new room, before its first player joins. A promise is not awaited. */
  onRoom?(room: Room<G, User>, ...loaded: Given<Loaded>): unknown;
  /** Edits each save before it is restored, for a change that is no added, removed or wider field. */
  migrate?(save: SavedRoom): unknown;
  /** Default 2. A room can set its own. */
  roomCapacity?: number;
  /** Default 0. A room can set its own. */
  spectatorCapacity?: number;
  /** Steps a second. Default 30. */
  tickRate?: number;
  /** How often a second state and events are sent. Default and at most `tickRate`. */
  sendRate?: number;
}

/** Returns its argument, with `onRoom` typed by the `game` and by what `loadRoom` returns. */
export function defineKind<
  const G extends Game = Record<never, never>,
  User = unknown,
  Loaded = undefined,
>(kind: KindOptions<G, User, Loaded>): KindOptions<G, User, Loaded> {
  return kind;
}

type Nobody = undefined | null | false;

export interface ServerOptions<
  G extends Game = Game,
  User = unknown,
  Loaded = unknown,
  Games extends Record<string, Game> = Record<string, Game>,
> extends KindOptions<G, User, Loaded> {
  /** Kinds of room, by name. Each has its own game and hooks, and the numbers here as defaults. */
  kinds?: { [Name in keyof Games]: KindOptions<Games[Name], User> };
  /** The game's assets. `{ folder }` serves every file, and a string only PNG, MP3 and Spine. */
  resources?: string | ResourceFolder;
  /** The same as `resources.watch`, for either form. */
  watchResources?: boolean;
  /** Whether clients that know only the plain protocol get in. Default: only without a `game` or `kinds`. */
  plainClients?: boolean;
  /** Returns `player.user`. It refuses by throwing a `Refusal` or anything else, or by returning nothing or false. */
  authenticate?(request: AuthenticationRequest<G>): User | Nobody | Promise<User | Nobody>;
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
  /** Where rooms are saved, so that they outlive this process. The server opens and closes it. */
  store?: RoomStore;
  codec?: Codec;
  createLossDetector?: CreateLinkDetector;
  clock?: Clock;
}

export const KIND_OPTION_NAMES = [
  "game",
  "admitOutdated",
  "loadRoom",
  "onRoom",
  "migrate",
  "roomCapacity",
  "spectatorCapacity",
  "tickRate",
  "sendRate",
] as const satisfies (keyof KindOptions)[];

export const OPTION_NAMES = [
  ...KIND_OPTION_NAMES,
  "kinds",
  "resources",
  "watchResources",
  "plainClients",
  "authenticate",
  "origins",
  "trustProxy",
  "limits",
  "logger",
  "onError",
  "datagrams",
  "cluster",
  "store",
  "codec",
  "createLossDetector",
  "clock",
] as const satisfies (keyof ServerOptions)[];
