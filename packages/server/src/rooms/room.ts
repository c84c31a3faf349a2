import type { LaneName, LinkStats, RaskErrorCode, RoomMetadata } from "@rask/connection";
import type {
  ArgsOf,
  Entity,
  EntityName,
  EventName,
  EventOf,
  Frozen,
  Game,
  InputOf,
  ParamsOf,
  PlayerState,
  RequestName,
  ResultOf,
  StateOf,
} from "@rask/replication";
import type { Narrowing } from "@rask/replication/internal-server";
import type { RoomProfile } from "../profile/profile.ts";
import type { RoomHandle, RoomService } from "./room-handle.ts";

export interface SendOptions {
  /** The event arrives after the state of this tick. Later events wait behind it. */
  afterState?: boolean;
}

export interface BroadcastOptions<Listener = Player> extends SendOptions {
  except?: Listener;
  /** Only to the players of this group. */
  group?: string;
}

export interface Player<G extends Game = Game, User = unknown> {
  /** Unique in its room, and the same as `client.id`. */
  readonly id: number;
  /** What `authenticate` returned, or what its ticket was reserved for. */
  readonly user: User;
  readonly params: Readonly<ParamsOf<G>>;
  /** Undefined until the player's first state. */
  readonly state: Readonly<PlayerState> | undefined;
  /** A plain client gets no entities or events, and sends no inputs. */
  readonly plain: boolean;
  /** It is one of `room.spectators`, which are sent what players are and can send nothing. */
  readonly spectator: boolean;
  /** The connection has dropped and the seat is being kept. */
  readonly away: boolean;
  readonly lane: LaneName;
  readonly stats: Readonly<LinkStats>;
  /** Edit it. The player is sent the `groupOnly` fields and the broadcasts of these groups. */
  readonly groups: Set<string>;
  send<Name extends EventName<G>>(
    name: Name,
    event: Frozen<EventOf<G, Name>>,
    options?: SendOptions,
  ): void;
  /**
   * Overrules the player's own state, and tells it so. The others see a jump, unless it was also moved in
   * the last 250 ms. `teleport` decides that either way.
   */
  setState(state: PlayerState, options?: { teleport?: boolean }): void;
  /** This tick's input. Undefined if none has come in time, or if it was taken already. */
  nextInput(): InputOf<G> | undefined;
  /** A player who is kicked by a `join` listener learns only the reason. */
  kick(reason?: string): void;
}

export interface RoomNotices<G extends Game = Game, User = unknown> {
  /** `seconds` is always 1 / `tickRate`. */
  tick: [seconds: number];
  join: [player: Player<G, User>];
  /** The player is gone for good. What it still owns afterwards, or is given later, is despawned. */
  leave: [player: Player<G, User>, cause: RaskErrorCode];
  away: [player: Player<G, User>];
  back: [player: Player<G, User>];
  /** A spectator has none of the notices above. */
  spectatorJoin: [spectator: Player<G, User>];
  spectatorLeave: [spectator: Player<G, User>, cause: RaskErrorCode];
  /** The room is about to be saved and to go on in another process. No `leave` or `close` follows here. */
  suspend: [];
  close: [];
}

/** A client that is about to be admitted. */
export interface JoinRequest<G extends Game = Game, User = unknown> {
  readonly user: User;
  readonly params: Readonly<ParamsOf<G>>;
  readonly spectator: boolean;
  /** It has come with a ticket. */
  readonly reserved: boolean;
}

export type AnyEntity<G> = { [Name in EntityName<G>]: Entity<G, Name> }[EntityName<G>];

/** An entity with its type's name. A player's own `x`, `y` and `status` are of type `$player`. */
type Seen<G, Viewer> =
  | {
      [Name in EntityName<G>]: [player: Viewer, type: Name, entity: Entity<G, Name>];
    }[EntityName<G>]
  | [player: Viewer, type: "$player", entity: Readonly<PlayerState> & { readonly id: number }];

type Filter<G extends Game, User> = Narrowing<Seen<G, Player<G, User>>, boolean>;

export type RoomInterest<G extends Game = Game, User = unknown> =
  | Filter<G, User>
  | {
      /** A player sees the entities whose `x` and `y`, or `position`, are this near, and those with neither. */
      radius: number;
      /** Where a player looks from. Default: its oldest entity with a position, or its own state. */
      focus?(player: Player<G, User>): { x: number; y: number } | undefined;
      /** Of those, it sees only what this lets through. */
      filter?: Filter<G, User>;
    };

/** What a handler returns. It may return nothing if the request has no result. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- This is a return type.
type Answer<Result> = Frozen<Result> | (keyof Result extends never ? void : never);

/** Looked up by name, since TypeScript would otherwise widen an enum's name in a result to `string`. */
type Handlers<G extends Game, User> = {
  [Name in RequestName<G>]: (
    args: ArgsOf<G, Name>,
    player: Player<G, User>,
  ) => Answer<ResultOf<G, Name>> | PromiseLike<Answer<ResultOf<G, Name>>>;
};

export type StateCheck<G extends Game = Game, User = unknown> = (
  state: PlayerState,
  player: Player<G, User>,
) => PlayerState | boolean | undefined;

export interface Room<G extends Game = Game, User = unknown> extends RoomHandle<User> {
  /** The server gives an unnamed room a name that starts with `~`. */
  readonly name: string;
  /** The server's `createRoom` and `findRoom`, for game code that does not hold the server. */
  readonly server: RoomService<User>;
  /** The number of the step that is running or ran last. */
  readonly tick: number;
  /** In order of joining, with those who are away. */
  readonly players: ReadonlyMap<number, Player<G, User>>;
  readonly spectators: ReadonlyMap<number, Player<G, User>>;
  readonly state: StateOf<G>;
  readonly entities: { readonly [Name in EntityName<G>]: ReadonlyMap<number, Entity<G, Name>> };
  /** For the server alone, and saved with the room: JSON's values, Map, Set, Date, BigInt and Uint8Array. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- Its shape is the game's own.
  data: Record<string, any>;
  /** It was opened from a save, with its state, entities, data and players. */
  readonly restored: boolean;
  /** Its save is kept when it closes, and the next join restores it. */
  persistent: boolean;
  /** What clients can list and match. Assign a new object to change it. */
  metadata: RoomMetadata;
  capacity: number;
  spectatorCapacity: number;
  /** How long the room stays open without a player. Default 0. It may be `Infinity`. */
  keepAliveMs: number;
  /** A locked room admits no new player. Those who are away or have a ticket can still come. */
  locked: boolean;
  /** A hidden room is not listed, and is only joined by its name. */
  hidden: boolean;

  /** Each of these returns a function that undoes it. */
  on<Name extends keyof RoomNotices>(
    name: Name,
    listener: (...args: RoomNotices<G, User>[Name]) => unknown,
  ): () => void;
  onEvent<Name extends EventName<G>>(
    name: Name,
    listener: (event: EventOf<G, Name>, player: Player<G, User>) => unknown,
  ): () => void;
  /** A request has one handler, which returns the result or throws a `Refusal`. */
  onRequest<Name extends RequestName<G>>(name: Name, handler: Handlers<G, User>[Name]): () => void;
  /** Awaited before each client is admitted. It refuses by throwing a `Refusal` or returning false. */
  checkJoin(check: (request: JoinRequest<G, User>) => unknown): () => void;
  /** Timers run on the room's ticks and end with it. */
  after(delayMs: number, callback: () => unknown): () => void;
  every(intervalMs: number, callback: () => unknown): () => void;

  /** A field that is left out starts at zero, empty or its first name. */
  spawn<Name extends EntityName<G>>(
    type: Name,
    fields?: Partial<Frozen<Omit<Entity<G, Name>, "id">>>,
  ): Entity<G, Name>;
  despawn(entity: AnyEntity<G>): void;
  /** Clients show this tick's change of the entity as a jump, without sliding. */
  teleport(entity: AnyEntity<G>): void;
  /** Under a tight budget, an entity of priority 4 is sent four times as often as one of 1. */
  setPriority(entity: AnyEntity<G>, priority: number): void;
  /** The entity's `groupOnly` fields go to its owner and to the players of this group. */
  setGroup(entity: AnyEntity<G>, group: string | undefined): void;
  /** A player always sees its own entities. Without an interest it sees all. */
  setInterest(interest: RoomInterest<G, User> | undefined): void;
  broadcast<Name extends EventName<G>>(
    name: Name,
    event: Frozen<EventOf<G, Name>>,
    options?: BroadcastOptions<Player<G, User>>,
  ): void;
  /** Checks each state that a player sends. Return false to refuse it, or a state to correct it. */
  checkState(check: StateCheck<G, User> | undefined): void;
  /** Copies of entities as the player saw them when it made its last applied input. */
  rewind<E extends AnyEntity<G>>(player: Player<G, User>, entities: Iterable<E>): Readonly<E>[];
  /** Resolves once the store has all that game code did up to now. */
  save(): Promise<void>;
  /** Measures the room's ticks and bytes until it is stopped. Several can run at once. */
  profile(): RoomProfile;
  /** Sends everyone away. A room also closes `keepAliveMs` after its last player has left. */
  close(reason?: string): void;
}
